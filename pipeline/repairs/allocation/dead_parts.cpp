// The scheduler can move the definition of an unused part of a tuple past the last use of the rest. That leaves the
// whole tuple dead there, without the flag that says so, and the machine verifier stops:
//
//   undef %0.sub0 = V_LSHLREV_B32 2, %1
//   %2 = GLOBAL_LOAD_DWORD %0.sub0
//   undef %0.sub1 = V_MOV_B32 0
//
// A function with such a definition is verified only after it has got the flag.
#include "pipeline/framework/machine_analyses.h"
#include "pipeline/repairs/allocation/passes.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// Calls `visit` with each tuple that has a part that is defined and never used, and the place of that definition.
void forEachDeadPart(const MachineFunction &function, const LiveIntervals &intervals,
                     function_ref<void(const LiveInterval &, SlotIndex)> visit) {
  for (const unsigned index : seq(function.getRegInfo().getNumVirtRegs())) {
    const Register value = Register::index2VirtReg(index);
    if (!intervals.hasInterval(value)) continue;
    const LiveInterval &tuple = intervals.getInterval(value);
    for (const LiveInterval::SubRange &part : tuple.subranges())
      for (const LiveRange::Segment &segment : part)
        if (segment.end.isDead() && !segment.valno->isPHIDef()) visit(tuple, segment.start);
  }
}

} // namespace

bool deferVerifying(MachineFunction &function, MachineAnalyses &analyses) {
  forEachDeadPart(function, analyses.liveIntervals(), [&](const LiveInterval &tuple, SlotIndex definition) {
    if (!tuple.Query(definition).isDeadDef()) function.getProperties().setFailsVerification();
  });
  return false;
}

bool flagDeadParts(MachineFunction &function, MachineAnalyses &analyses) {
  if (!function.getProperties().hasFailsVerification()) return false;
  const LiveIntervals &intervals = analyses.liveIntervals();
  forEachDeadPart(function, intervals, [&](const LiveInterval &tuple, SlotIndex definition) {
    if (tuple.Query(definition).isDeadDef())
      intervals.getInstructionFromIndex(definition)->addRegisterDead(tuple.reg(), /*RegInfo=*/nullptr);
  });
  function.getProperties().resetFailsVerification();
  return false;
}

} // namespace regwave::repairs
