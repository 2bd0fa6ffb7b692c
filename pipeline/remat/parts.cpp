// When the user of a whole tuple is repeated elsewhere, the parts that stay behind may have nothing more in common:
//
//   undef %0.sub0 = V_LSHLREV_B32 2, %1
//   %0.sub1 = V_MOV_B32 0                  ; no longer read
//   %2 = GLOBAL_LOAD_DWORD %0.sub0
//
// The scheduler counts on rename-independent-subregs to have split such a tuple, and that pass has run already.
#include "pipeline/remat/parts.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace regwave::remat {
namespace {

/// Two writes are of one group if an operand reads both, or if a tie joins them.
class Groups {
public:
  Groups(const LiveInterval &tuple, const MachineRegisterInfo &registers, const LiveIntervals &intervals)
      : tuple(tuple), registers(registers), intervals(intervals), groups(tuple.getNumValNums()) {
    for (const MachineOperand &operand : registers.reg_nodbg_operands(tuple.reg())) {
      const Writes writes = writesOf(operand);
      for (const unsigned write : writes) groups.join(write, writes.front());
    }
    groups.compress();
  }

  /// An undefined use may go with any.
  unsigned of(const MachineOperand &operand) const {
    const Writes writes = writesOf(operand);
    return groups[writes.empty() ? 0 : writes.front()];
  }

  /// Whether no part of its group is live before this write.
  bool startsGroup(const MachineOperand &write) const {
    return none_of(reaching(*write.getParent(), LaneBitmask::getAll()),
                   [&](unsigned earlier) { return groups[earlier] == of(write); });
  }

private:
  /// By their numbers in the main range.
  using Writes = SmallVector<unsigned, 4>;

  Writes reaching(const MachineInstr &instruction, LaneBitmask lanes) const {
    Writes writes;
    for (const LiveInterval::SubRange &part : tuple.subranges())
      if (const VNInfo *value = part.getVNInfoAt(intervals.getInstructionIndex(instruction).getBaseIndex());
          value && (part.LaneMask & lanes).any())
        writes.push_back(tuple.getVNInfoAt(value->def)->id);
    return writes;
  }

  Writes writesOf(const MachineOperand &operand) const {
    const MachineInstr &instruction = *operand.getParent();
    Writes writes;
    if (operand.isUse() && !operand.isUndef())
      writes = reaching(instruction, registers.getTargetRegisterInfo()->getSubRegIndexLaneMask(operand.getSubReg()));
    if (operand.isDef() || operand.isTied())
      writes.push_back(tuple.getVNInfoAt(intervals.getInstructionIndex(instruction).getRegSlot())->id);
    return writes;
  }

  const LiveInterval &tuple;
  const MachineRegisterInfo &registers;
  const LiveIntervals &intervals;
  IntEqClasses groups;
};

} // namespace

SmallVector<Register> separateParts(Register tuple, MachineRegisterInfo &registers, LiveIntervals &intervals) {
  const LiveInterval &interval = intervals.getInterval(tuple);
  // Where paths merge, a group could be left without a write on one of them.
  if (!interval.hasSubRanges() || any_of(interval.vnis(), std::mem_fn(&VNInfo::isPHIDef))) return {};
  const Groups groups(interval, registers, intervals);
  MapVector<unsigned, SmallVector<MachineOperand *>> members;
  for (MachineOperand &operand : registers.reg_nodbg_operands(tuple)) members[groups.of(operand)].push_back(&operand);
  if (members.size() < 2) return {};

  for (MachineOperand &write : registers.def_operands(tuple))
    write.setIsUndef(write.getSubReg() && groups.startsGroup(write));
  registers.markUsesInDebugValueAsUndef(tuple);
  intervals.removeInterval(tuple);
  SmallVector<Register> added;
  for (const auto &[group, operands] : drop_begin(members)) {
    added.push_back(registers.cloneVirtualRegister(tuple));
    for (MachineOperand *operand : operands) operand->setReg(added.back());
  }
  return added;
}

} // namespace regwave::remat
