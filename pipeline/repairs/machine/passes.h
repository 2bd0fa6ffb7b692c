// Repairs of the passes that optimise machine code.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace regwave::repairs {

inline std::vector<Pass> machinePasses() { return {}; }

} // namespace regwave::repairs
