#include "pipeline/mfma/copies.h"

#include "pipeline/framework/liveness.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace regwave::mfma {
namespace {

/// Some lanes of a register, and where they are live.
struct Part {
  Register reg;
  LaneBitmask lanes;
  const LiveRange *range;
};

SmallVector<Part> partsOf(const LiveInterval &interval) {
  if (!interval.hasSubRanges()) return {{interval.reg(), LaneBitmask::getAll(), &interval}};
  SmallVector<Part> parts;
  for (const LiveInterval::SubRange &part : interval.subranges())
    parts.push_back({interval.reg(), part.LaneMask, &part});
  return parts;
}

bool copiesSamePart(const MachineOperand &operand) {
  return operand.getParent()->isCopy() && operand.getSubReg() == otherSideOf(operand).getSubReg();
}

bool isCopyFrom(const MachineInstr *instruction, Register source) {
  return instruction && copiesSamePart(instruction->getOperand(0)) && instruction->getOperand(1).getReg() == source;
}

bool holdDifferentValuesAtOnce(const Part &a, const Part &b, const LiveIntervals &intervals) {
  auto isCopyOf = [&](const VNInfo *value, const Part &source, const VNInfo *original) {
    return !value->isPHIDef() && isCopyFrom(intervals.getInstructionFromIndex(value->def), source.reg) &&
           source.range->getVNInfoBefore(value->def) == original;
  };
  for (const LiveRange::Segment &one : *a.range)
    for (const LiveRange::Segment &other : *b.range)
      if (one.start < other.end && other.start < one.end && !isCopyOf(one.valno, b, other.valno) &&
          !isCopyOf(other.valno, a, one.valno))
        return true;
  return false;
}

/// Whether a write declares the other lanes of its register undefined while `live` has a value.
bool discardsLanesOf(const MachineOperand &write, const LiveInterval &live, const LiveIntervals &intervals) {
  return write.isUndef() && !isCopyFrom(write.getParent(), live.reg()) &&
         live.liveAt(intervals.getInstructionIndex(*write.getParent()).getRegSlot());
}

bool canJoin(Register a, Register b, const MachineRegisterInfo &registers, const LiveIntervals &intervals) {
  if (registers.getRegClass(a) != registers.getRegClass(b)) return false;
  for (const Part &one : partsOf(intervals.getInterval(a)))
    for (const Part &other : partsOf(intervals.getInterval(b)))
      if ((one.lanes & other.lanes).any() && holdDifferentValuesAtOnce(one, other, intervals)) return false;
  for (auto [written, live] : {std::pair(a, b), std::pair(b, a)})
    for (const MachineOperand &write : registers.def_operands(written))
      if (discardsLanesOf(write, intervals.getInterval(live), intervals)) return false;
  return true;
}

} // namespace

const MachineOperand &otherSideOf(const MachineOperand &operand) {
  return operand.getParent()->getOperand(operand.isDef() ? 1 : 0);
}

MachineInstrBuilder insertCopy(MachineInstr &neighbour, MachineBasicBlock::iterator position,
                               LiveIntervals *intervals) {
  const MCInstrDesc &opcode = neighbour.getMF()->getSubtarget().getInstrInfo()->get(TargetOpcode::COPY);
  const MachineInstrBuilder copy = BuildMI(*neighbour.getParent(), position, neighbour.getDebugLoc(), opcode);
  if (intervals) intervals->InsertMachineInstrInMaps(*copy);
  return copy;
}

void joinCopies(Register reg, ArrayRef<Register> kept, MachineFunction &function, LiveIntervals &intervals) {
  MachineRegisterInfo &registers = function.getRegInfo();
  SmallSetVector<Register, 4> partners;
  for (const MachineOperand &operand : make_filter_range(registers.reg_nodbg_operands(reg), copiesSamePart))
    partners.insert(otherSideOf(operand).getReg());
  for (Register other : partners) {
    if (!other.isVirtual() || is_contained(kept, other) || !canJoin(reg, other, registers, intervals)) continue;
    registers.replaceRegWith(other, reg);
    intervals.removeInterval(other);
    for (MachineInstr *writer : to_vector(make_pointer_range(registers.def_instructions(reg))))
      if (writer->isIdentityCopy()) {
        intervals.RemoveMachineInstrFromMaps(*writer);
        writer->eraseFromParent();
      }
    recomputeInterval(reg, function, intervals);
  }
}

} // namespace regwave::mfma
