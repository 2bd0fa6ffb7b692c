// Mends what LLVM 22 gets wrong when the phases have different allocators.
#pragma once

#include "pipeline/framework/pass.h"

namespace llvm {
class TargetPassConfig;
} // namespace llvm

namespace regwave {

/// Must precede the fast allocator in any pipeline that coalesces.
extern const Pass GuardSubregisters;

/// Must follow a fast whole-wave phase in any pipeline that uses live intervals.
extern const Pass ReleaseReservedRegisters;

/// Must precede a greedy VGPR phase at -O0.
extern const Pass RestoreExecEarly;

void registerLegacyRepairs();

/// Adds nothing unless the command line chooses legacy allocators.
void addLegacyRepairs(llvm::TargetPassConfig &config);

} // namespace regwave
