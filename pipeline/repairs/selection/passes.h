// Repairs of instruction selection by SelectionDAG.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace regwave::repairs {

inline std::vector<Pass> selectionPasses() { return {}; }

} // namespace regwave::repairs
