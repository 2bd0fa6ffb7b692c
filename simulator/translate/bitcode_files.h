#pragma once

#include <string_view>

namespace regwave::sim {

/// The bitcode of the lambdas of a source file, such as "division.cpp". Throws if the build has none.
std::string_view bitcodeOf(std::string_view sourceFile);

} // namespace regwave::sim
