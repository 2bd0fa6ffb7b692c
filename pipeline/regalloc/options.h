// The options that choose allocators.
#pragma once

#include "pipeline/regalloc/phases.h"

#include <optional>

namespace regwave {

/// Nothing if the command line does not ask for the new pass manager.
std::optional<Allocators> newPassManagerAllocators();

/// Whether the command line has LLVM's own option for the phase, such as -sgpr-regalloc.
bool hasLegacyAllocatorOption(const Phase &phase);

/// The ID of the pass that this option chooses, or null.
const void *legacyAllocatorPass(const Phase &phase);

/// What those options choose. `basic` counts as greedy, since both work on live intervals.
Allocators legacyAllocators();

} // namespace regwave
