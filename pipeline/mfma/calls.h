// Accumulators that outlive a call.
//
// The calling convention keeps all AGPRs from a32 up, but VGPRs only in stripes of eight: v[40:47], v[56:63] and so on.
// No wider tuple fits there, and the allocator never takes a tuple apart.
#pragma once

#include "llvm/CodeGen/Register.h"

namespace llvm {
class LiveIntervals;
class MachineFunction;
} // namespace llvm

namespace regwave::mfma {

/// A callee that is already compiled counts only if it really uses most of the VGPRs.
bool outlivesCall(llvm::Register reg, const llvm::MachineFunction &function, llvm::LiveIntervals &intervals);

/// Copies a wide VGPR tuple to pieces that fit the stripes before each call, and back after it.
bool keepInStripes(llvm::Register reg, llvm::MachineFunction &function, llvm::LiveIntervals &intervals);

} // namespace regwave::mfma
