// The whole-wave phase confines its allocator by reserving all other VGPRs. The fast allocator drops the live
// intervals, so they are computed again while that reservation stands, and those of reserved registers show no uses.
// The VGPR phase then takes an incoming argument's register for free:
//
//   v_mov_b32 v0, v3    ; swaps two arguments, but v0 is not yet saved
//   v_mov_b32 v3, v0
//
// The repair refreshes the reserved set, and has the intervals computed once more.
#include "pipeline/regalloc/repairs.h"

#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/legacy_adapters.h"
#include "pipeline/regalloc/options.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"

using namespace llvm;

namespace regwave {
namespace {

/// Reporting a change at this stage is what drops the intervals.
bool releaseReservedRegisters(MachineFunction &function, MachineAnalyses &) {
  function.getRegInfo().freezeReservedRegs();
  return true;
}

/// At -O0 the legacy pipeline never rewrites what greedy or basic assigns, and crashes further on.
bool refuseUnrewrittenAllocator(MachineFunction &, MachineAnalyses &) {
  reportFatalUsageError("at -O0 the legacy pass manager has only the fast allocator; type -O1 or higher, or choose "
                        "greedy with an option such as -vgpr-regalloc-npm=greedy");
}

constexpr Pass RefuseUnrewrittenAllocator{"regwave-refuse-allocator", Stage::BeforeVgprAllocation,
                                          refuseUnrewrittenAllocator};

} // namespace

constinit const Pass ReleaseReservedRegisters{"regwave-release-reserved-regs", Stage::BeforeVgprAllocation,
                                              releaseReservedRegisters};

void registerLegacyRepairs() {
  registerLegacyPass(ReleaseReservedRegisters);
  registerLegacyPass(RefuseUnrewrittenAllocator);
}

void addLegacyRepairs(TargetPassConfig &config) {
  // The options' values are private to the target, so this goes by their presence.
  if (none_of(Phases, hasLegacyAllocatorOption)) return;
  if (config.getOptLevel() != CodeGenOptLevel::None) {
    if (any_of(Phases, [](const Phase &phase) { return phase.confinesAllocator && hasLegacyAllocatorOption(phase); }))
      addLegacyPass(ReleaseReservedRegisters, config);
    return;
  }
  for (StringRef allocator : {"greedy", "regallocbasic"})
    config.insertPass(legacyPassNamed(allocator), legacyPassNamed(RefuseUnrewrittenAllocator.name));
}

} // namespace regwave
