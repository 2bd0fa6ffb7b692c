// Repairs of the passes that insert waits for memory, and fences.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace regwave::repairs {

bool markFences(llvm::MachineFunction &function, MachineAnalyses &);
bool completeWaits(llvm::MachineFunction &function, MachineAnalyses &);

inline std::vector<Pass> waitPasses() {
  return {{"regwave-mark-fences", Stage::AfterFences, markFences},
          {"regwave-complete-waits", Stage::AfterCounterWaits, completeWaits}};
}

} // namespace regwave::repairs
