#include "pipeline/mfma/pressure.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

#include <numeric>

using namespace llvm;

namespace regwave::mfma {
namespace {

/// Physical registers that stay live from block to block, such as those of an array that is kept in VGPRs.
int pinnedRegisters(const MachineFunction &function, Bank bank) {
  int most = 0;
  for (const MachineBasicBlock &block : drop_begin(function)) {
    int sum = 0;
    for (const auto &liveIn : block.liveins())
      if (bankOf(function, liveIn.PhysReg) == bank) sum += widthOf(function, liveIn.PhysReg);
    most = std::max(most, sum);
  }
  return most;
}

} // namespace

PressureMeter::PressureMeter(const MachineFunction &function, const LiveIntervals &intervals, Points where)
    : function(function), intervals(intervals) {
  for (const MachineBasicBlock &block : function) {
    points.push_back(intervals.getMBBStartIdx(&block));
    // At this slot the operands are still live, and so is a result that may not share their registers.
    for (const MachineInstr &instruction : block)
      if (where == Points::Fixed ? instruction.isCall() : !instruction.isDebugOrPseudoInstr())
        points.push_back(intervals.getInstructionIndex(instruction).getRegSlot(/*EC=*/true));
  }
}

Pressure PressureMeter::of(ArrayRef<Register> registers) const {
  Pressure steps(points.size() + 1);
  auto add = [&](const LiveRange &range, int width) {
    for (const LiveRange::Segment &segment : range) {
      steps[lower_bound(points, segment.start) - points.begin()] += width;
      steps[lower_bound(points, segment.end) - points.begin()] -= width;
    }
  };
  for (Register reg : registers) {
    const LiveInterval &interval = intervals.getInterval(reg);
    if (!interval.hasSubRanges()) add(interval, widthOf(function, reg));
    // A register has a lane for each of its halves.
    for (const LiveInterval::SubRange &part : interval.subranges()) add(part, part.LaneMask.getNumLanes() / 2);
  }
  Pressure pressure(points.size());
  std::partial_sum(std::begin(steps), std::end(steps) - 1, std::begin(pressure));
  return pressure;
}

Pressure PressureMeter::of(Bank bank) const {
  std::vector<Register> registers;
  for (unsigned i = 0; i < function.getRegInfo().getNumVirtRegs(); ++i) {
    const Register reg = Register::index2VirtReg(i);
    if (function.getRegInfo().reg_nodbg_empty(reg) || !intervals.hasInterval(reg)) continue;
    const Bank own = bankOf(function, reg);
    if ((own == Bank::Either ? Bank::Vgpr : own) == bank) registers.push_back(reg);
  }
  return of(registers) + pinnedRegisters(function, bank);
}

Pressure PressureMeter::clobberedByCalls(Bank bank) const {
  Pressure clobbered(points.size());
  for (auto [slot, mask] : zip_equal(intervals.getRegMaskSlots(), intervals.getRegMaskBits())) {
    const auto point = lower_bound(points, slot.getRegSlot(/*EC=*/true));
    if (point == points.end()) continue;
    clobbered[point - points.begin()] = count_if(tupleClass(function, bank, 1), [&](MCPhysReg reg) {
      return !function.getRegInfo().isReserved(reg) && MachineOperand::clobbersPhysReg(mask, reg);
    });
  }
  return clobbered;
}

} // namespace regwave::mfma
