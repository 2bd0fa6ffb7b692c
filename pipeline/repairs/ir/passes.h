// Repairs of the passes that work on IR.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace regwave::repairs {

inline std::vector<Pass> irPasses() { return {}; }

} // namespace regwave::repairs
