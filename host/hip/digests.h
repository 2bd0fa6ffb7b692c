// Digests of the program's data on the device, for comparing two builds of it.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace regwave::hip {

struct Runtime;

/// One digest for each buffer and each writable device variable.
std::map<std::string, uint64_t> digestMemory(const Runtime &runtime);

} // namespace regwave::hip
