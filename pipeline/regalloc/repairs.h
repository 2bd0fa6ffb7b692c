// Mends what LLVM 22 gets wrong when the phases have different allocators.
#pragma once

#include "pipeline/framework/pass.h"
#include "pipeline/regalloc/phases.h"

#include <span>
#include <vector>

namespace llvm {
class TargetPassConfig;
} // namespace llvm

namespace regwave {

/// Follows a fast whole-wave phase in any pipeline that uses live intervals.
extern const Pass ReleaseReservedRegisters;

/// Both precede a greedy VGPR phase at -O0.
extern const Pass RestoreExecEarly;
extern const Pass KeepValuesOfWaitingLanes;

std::span<const Pass *const> allAllocatorRepairs();

/// Those that a pipeline with these allocators needs, in their order.
std::vector<const Pass *> allocatorRepairsFor(const Allocators &allocators, bool optimizes);

void registerLegacyRepairs();

/// For the allocators that LLVM's own options choose.
void addLegacyRepairs(llvm::TargetPassConfig &config);

} // namespace regwave
