#include "pipeline/mfma/calls.h"

#include "pipeline/framework/liveness.h"
#include "pipeline/mfma/banks.h"
#include "pipeline/mfma/copies.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace regwave::mfma {
namespace {

constexpr unsigned StripeWidth = 8;

unsigned stripeIndex(const TargetRegisterInfo &info, unsigned stripe) {
  constexpr unsigned Bits = StripeWidth * RegisterBits;
  const auto indices = seq(1U, info.getNumSubRegIndices());
  return *find_if(indices, [&](unsigned index) {
    return info.getSubRegIdxOffset(index) == stripe * Bits && info.getSubRegIdxSize(index) == Bits;
  });
}

bool isWhollyLiveAcross(const LiveInterval &interval, SlotIndex call, const MachineRegisterInfo &registers) {
  LaneBitmask live;
  for (const LiveInterval::SubRange &part : interval.subranges())
    if (part.liveAt(call)) live |= part.LaneMask;
  return interval.hasSubRanges() ? live == registers.getMaxLaneMaskForVReg(interval.reg()) : interval.liveAt(call);
}

void copyAround(MachineInstr &call, Register reg, LiveIntervals &intervals) {
  MachineFunction &function = *call.getMF();
  const MachineBasicBlock::iterator before(call), after = std::next(before);
  for (unsigned stripe = 0; stripe < widthOf(function, reg) / StripeWidth; ++stripe) {
    const unsigned part = stripeIndex(*function.getSubtarget().getRegisterInfo(), stripe);
    const Register piece = function.getRegInfo().createVirtualRegister(&tupleClass(function, Bank::Vgpr, StripeWidth));
    insertCopy(call, before, &intervals).addDef(piece).addReg(reg, {}, part);
    insertCopy(call, after, &intervals).addDef(reg, getUndefRegState(stripe == 0), part).addReg(piece);
    intervals.createAndComputeVirtRegInterval(piece);
  }
}

} // namespace

bool outlivesCall(Register reg, const MachineFunction &function, LiveIntervals &intervals) {
  BitVector kept;
  if (!intervals.checkRegMaskInterference(intervals.getInterval(reg), kept)) return false;
  const TargetRegisterClass &vgprs = tupleClass(function, Bank::Vgpr, 1);
  return 2 * count_if(vgprs, [&](MCPhysReg vgpr) { return kept[vgpr]; }) <= vgprs.getNumRegs();
}

bool keepInStripes(Register reg, MachineFunction &function, LiveIntervals &intervals) {
  const unsigned width = widthOf(function, reg);
  if (width <= StripeWidth || width % StripeWidth != 0 || !outlivesCall(reg, function, intervals)) return false;
  for (SlotIndex call : intervals.getRegMaskSlots())
    if (isWhollyLiveAcross(intervals.getInterval(reg), call, function.getRegInfo()))
      copyAround(*intervals.getInstructionFromIndex(call), reg, intervals);
  recomputeAndSplit(reg, function, intervals);
  return true;
}

} // namespace regwave::mfma
