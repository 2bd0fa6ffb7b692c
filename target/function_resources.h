// What the passes know of a function's use of the GPU before its registers are allocated.
#pragma once

#include "target/occupancy.h"

namespace llvm {
class Function;
class MCSubtargetInfo;
} // namespace llvm

namespace regwave {

/// Without vector registers, and with only the SGPRs that the hardware sets aside.
ResourceUse resourcesOf(const llvm::Function &function, const llvm::MCSubtargetInfo &subtarget, const Gpu &gpu);

/// The upper end of "amdgpu-waves-per-eu", or else the most waves that the GPU has.
unsigned mostWavesWanted(const llvm::Function &function, const Gpu &gpu);

} // namespace regwave
