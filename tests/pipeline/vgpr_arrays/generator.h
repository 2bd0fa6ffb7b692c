// Random programs with marked objects, in the language of prelude.h.
#pragma once

#include <string>

namespace regwave::testing {

/// The program is named after its seed. It has no undefined behaviour, and reads no byte that it has not written.
std::string randomProgram(unsigned seed);

} // namespace regwave::testing
