// Mends what LLVM 22 gets wrong. Each repair changes only code that has its fault, and runs in every mode but stock.
// docs/llvm-faults.md has a reproducer for each.
//
// Repairs see every function, so they leave AmdgpuNames, which takes as long to fill as a small kernel to compile,
// until they have found work.
#pragma once

#include "pipeline/framework/pass.h"

#include <span>

namespace regwave::repairs {

/// Within a stage they run in this order.
std::span<const Pass> allPasses();

} // namespace regwave::repairs
