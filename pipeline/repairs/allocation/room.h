// A quick proof that no allocator can run out of registers.
#pragma once

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace regwave {

/// Whether each virtual operand finds a place, wherever the other operands of its instruction are, and with `withheld`
/// more registers in a row out of use. False says only that this is not sure.
bool hasRoomForAllOperands(const llvm::MachineFunction &function, unsigned withheld);

} // namespace regwave
