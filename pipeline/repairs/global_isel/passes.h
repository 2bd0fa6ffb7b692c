// Repairs of instruction selection by GlobalISel.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace regwave::repairs {

inline std::vector<Pass> globalIselPasses() { return {}; }

} // namespace regwave::repairs
