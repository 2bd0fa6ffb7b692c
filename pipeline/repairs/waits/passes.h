// Repairs of the passes that insert waits for memory, and fences.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace regwave::repairs {

inline std::vector<Pass> waitPasses() { return {}; }

} // namespace regwave::repairs
