// The phases in which AMDGPU allocates registers. Options, messages and pipelines all follow from this table.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <array>

namespace regwave {

enum class Allocator { Default, Greedy, Fast };

struct Phase {
  llvm::StringLiteral filter;        ///< The target's name for the registers that the phase allocates.
  llvm::StringLiteral beforeRewrite; ///< Passes that must see the assignment while registers are still virtual.
  llvm::StringLiteral afterRewrite;  ///< Passes without which the next phase cannot run.
};

/// In the order in which they run. SGPRs spill into lanes of whole-wave VGPRs, which the last phase must then avoid.
inline constexpr std::array Phases{
    Phase{"sgpr", "", "si-lower-sgpr-spills,si-pre-allocate-wwm-regs"},
    Phase{"wwm", "si-lower-wwm-copies", "amdgpu-reserve-wwm-regs"},
    Phase{"vgpr", "", ""},
};

/// One for each of Phases.
using Allocators = std::array<Allocator, Phases.size()>;

} // namespace regwave
