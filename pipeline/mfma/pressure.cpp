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

void Load::addTo(Pressure &pressure) const {
  for (auto [i, count] : enumerate(counts)) pressure[first + i] += count;
}

void Load::takeFrom(Pressure &pressure) const {
  for (auto [i, count] : enumerate(counts)) pressure[first + i] -= count;
}

int Load::peakWith(const Pressure &others) const {
  int peak = 0;
  for (auto [i, count] : enumerate(counts))
    if (count > 0) peak = std::max(peak, others[first + i] + count);
  return peak;
}

int Load::shareOf(const Pressure &excess) const {
  int share = 0;
  for (auto [i, count] : enumerate(counts)) share += std::clamp(excess[first + i], 0, count);
  return share;
}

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

Load PressureMeter::of(ArrayRef<Register> registers) const {
  auto pointAt = [&](SlotIndex slot) -> size_t { return lower_bound(points, slot) - points.begin(); };
  size_t first = points.size(), end = 0;
  for (Register reg : registers)
    if (const LiveInterval &interval = intervals.getInterval(reg); !interval.empty()) {
      first = std::min(first, pointAt(interval.beginIndex()));
      end = std::max(end, pointAt(interval.endIndex()));
    }
  if (first >= end) return {};

  std::vector<int> steps(end - first + 1);
  auto add = [&](const LiveRange &range, int width) {
    for (const LiveRange::Segment &segment : range) {
      steps[pointAt(segment.start) - first] += width;
      steps[pointAt(segment.end) - first] -= width;
    }
  };
  for (Register reg : registers) {
    const LiveInterval &interval = intervals.getInterval(reg);
    if (!interval.hasSubRanges()) add(interval, widthOf(function, reg));
    // A register has a lane for each of its halves.
    for (const LiveInterval::SubRange &part : interval.subranges()) add(part, part.LaneMask.getNumLanes() / 2);
  }
  steps.pop_back();
  std::partial_sum(steps.begin(), steps.end(), steps.begin());
  return {first, std::move(steps)};
}

Pressure PressureMeter::of(Bank bank) const {
  std::vector<Register> registers;
  for (unsigned i = 0; i < function.getRegInfo().getNumVirtRegs(); ++i) {
    const Register reg = Register::index2VirtReg(i);
    if (function.getRegInfo().reg_nodbg_empty(reg) || !intervals.hasInterval(reg)) continue;
    const Bank own = bankOf(function, reg);
    if ((own == Bank::Either ? Bank::Vgpr : own) == bank) registers.push_back(reg);
  }
  Pressure pressure(pinnedRegisters(function, bank), points.size());
  of(registers).addTo(pressure);
  return pressure;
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
