// Mends how the fast allocator treats tuples beside physical registers.
#pragma once

#include "pipeline/framework/pass.h"

namespace llvm {
class MachineInstr;
class MachineOperand;
} // namespace llvm

namespace regwave {

/// Gives an operand that names a part of a tuple a register of its own. Returns the copy between the two.
llvm::MachineInstr &separateFromTuple(llvm::MachineOperand &operand);

/// Must precede a fast SGPR phase in any pipeline that coalesces.
extern const Pass GuardScalarTuples;

/// Must precede a fast VGPR phase in any pipeline that coalesces or pins registers.
extern const Pass GuardVectorTuples;

} // namespace regwave
