// A kernel's arguments, as separate values and as the block that the kernel reads. Hidden arguments are not among
// them: the simulator adds those.
#pragma once

#include "target/code_object.h"

#include <span>

namespace regwave {

/// The bytes of each argument, in order.
using ArgumentValues = std::vector<std::string>;

/// Lays each value at its offset. Throws as bad input if their number or a size is not the kernel's.
std::string packArguments(const Kernel &kernel, std::span<const std::string> values);

/// The reverse. What lies past the end of `packed` is taken as zeros.
ArgumentValues unpackArguments(const Kernel &kernel, std::string_view packed);

} // namespace regwave
