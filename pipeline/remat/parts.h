// Splits a tuple whose parts no longer belong together.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/CodeGen/Register.h"

namespace llvm {
class LiveIntervals;
class MachineRegisterInfo;
} // namespace llvm

namespace regwave::remat {

/// Gives a register of its own to each group of writes that nothing reads together with the others. Returns the new
/// registers. If there are any, neither they nor `tuple` have an interval afterwards.
llvm::SmallVector<llvm::Register> separateParts(llvm::Register tuple, llvm::MachineRegisterInfo &registers,
                                                llvm::LiveIntervals &intervals);

} // namespace regwave::remat
