// Adds and removes copies after the coalescer has run.
#pragma once

#include "llvm/CodeGen/MachineInstrBuilder.h"

namespace llvm {
class LiveIntervals;
} // namespace llvm

namespace regwave::mfma {

/// For an operand of a COPY.
const llvm::MachineOperand &otherSideOf(const llvm::MachineOperand &operand);

/// A COPY, as yet without operands, in the block of `neighbour`. `intervals` may be null.
llvm::MachineInstrBuilder insertCopy(llvm::MachineInstr &neighbour, llvm::MachineBasicBlock::iterator position,
                                     llvm::LiveIntervals *intervals);

/// Merges into `reg` the registers of its class that it is copied to or from, except those in `kept`. The coalescer
/// could not do that for an operand of inline asm while `reg` was in the other bank.
void joinCopies(llvm::Register reg, llvm::ArrayRef<llvm::Register> kept, llvm::MachineFunction &function,
                llvm::LiveIntervals &intervals);

} // namespace regwave::mfma
