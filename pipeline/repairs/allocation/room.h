// Quick estimates of whether an allocator can run out of registers.
#pragma once

#include <vector>

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace regwave {

/// Whether each virtual operand finds a place, wherever the other operands of its instruction are, and with `withheld`
/// more registers in a row out of use. False says only that this is not sure.
bool hasRoomForAllOperands(const llvm::MachineFunction &function, unsigned withheld);

/// The instructions that name parts of several wide tuples, and might not have room for all of them whole.
std::vector<llvm::MachineInstr *> crowdedByTuples(llvm::MachineFunction &function);

} // namespace regwave
