// Mends what LLVM 22 gets wrong with its default options. Each pass changes only code that has the fault, and runs in
// every mode but stock. docs/llvm-faults.md has a reproducer for each.
//
// They see every function, so they leave AmdgpuNames, which takes as long to fill as a small kernel to compile, until
// they have found work.
#pragma once

#include "pipeline/framework/pass.h"

namespace regwave::repairs {

bool makeRoomForArguments(llvm::MachineFunction &function, MachineAnalyses &analyses);
bool keepSpillsOutOfWholeWave(llvm::MachineFunction &function, MachineAnalyses &);
bool completeWaitStates(llvm::MachineFunction &function, MachineAnalyses &);

} // namespace regwave::repairs
