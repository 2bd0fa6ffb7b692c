#pragma once

#include "target/code_object.h"

namespace regwave {

/// "file:line" for an address in the image, or empty without debug information.
std::string sourceLocation(const CodeObject &code, uint64_t address);

/// "function+0x1c" for an address in the image, or the bare address outside any function.
std::string symbolicAddress(const CodeObject &code, uint64_t address);

} // namespace regwave
