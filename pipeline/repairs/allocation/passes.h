// Repairs of register allocation.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace regwave::repairs {

bool makeRoomForArguments(llvm::MachineFunction &function, MachineAnalyses &analyses);
bool keepSpillsOutOfWholeWave(llvm::MachineFunction &function, MachineAnalyses &);

inline std::vector<Pass> allocationPasses() {
  return {{"regwave-make-room-for-arguments", Stage::AfterScheduling, makeRoomForArguments},
          {"regwave-confine-spills", Stage::AfterAllocation, keepSpillsOutOfWholeWave}};
}

} // namespace regwave::repairs
