// A kernel as people name it and give it arguments.
#pragma once

#include "target/code_object.h"

namespace regwave::exec {

/// "scale" and "scale(float*, int)" both name the same kernel, and so does no name at all.
bool answersTo(const Kernel &kernel, const std::string &name);

/// Lays the bytes of each argument at its offset. Throws as bad input if their number or a size is not the kernel's.
std::string packArguments(const Kernel &kernel, std::span<const std::string> arguments);

} // namespace regwave::exec
