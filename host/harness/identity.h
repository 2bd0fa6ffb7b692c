// What tells one file, or one compiler, from another.
#pragma once

#include "support/files.h"

namespace regwave {

/// 32 hexadecimal digits.
std::string digest(std::string_view bytes);
/// "absent" for anything but a regular file.
std::string digestOfFile(const Path &path);
bool isFile(const Path &path);

/// The line of `--version` that gives a clang's or an llc's version. Throws as bad input.
std::string versionOf(const std::string &compiler);

} // namespace regwave
