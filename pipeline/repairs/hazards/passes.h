// Repairs of the pass that inserts wait states.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace regwave::repairs {

bool completeWaitStates(llvm::MachineFunction &function, MachineAnalyses &);

inline std::vector<Pass> hazardPasses() {
  return {{"regwave-complete-wait-states", Stage::AfterWaitInsertion, completeWaitStates}};
}

} // namespace regwave::repairs
