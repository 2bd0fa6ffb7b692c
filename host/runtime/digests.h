// Digests of the program's data on the device, for comparing two builds of it.
#pragma once

#include "target/code_object.h"

#include <map>
#include <string>

namespace regwave::hip {

struct Runtime;

/// Device memory, where the simulator has it.
std::string_view bytesAt(const Runtime &runtime, uint64_t address, uint64_t size);

/// Whether it is one of the program's own variables, constant or not.
bool isVariable(const CodeObject::Symbol &symbol);

/// One digest for each buffer and each writable device variable.
std::map<std::string, uint64_t> digestMemory(const Runtime &runtime);

} // namespace regwave::hip
