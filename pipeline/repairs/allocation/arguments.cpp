// A vector is passed one register at a time, and coalescing turns that into copies of the parts of a tuple. An
// allocator can reload only the whole tuple, and runs out of registers if the other arguments leave no room for it:
//
//   $vgpr6 = COPY %0.sub0          %1 = COPY %0.sub0
//   $vgpr7 = COPY %0.sub1          %2 = COPY %0.sub1
//   ...                            ...
//                                  $vgpr6 = COPY %1
//                                  $vgpr7 = COPY %2
//   SI_CALL                        SI_CALL
//
// 1. Find the blocks in which a tuple has no room beside the physical registers that are live.
// 2. There, pass each argument or result through a register of its own, right beside the call, return or entry.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/liveness.h"
#include "pipeline/framework/machine_analyses.h"
#include "pipeline/repairs/allocation/passes.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

using Position = MachineBasicBlock::iterator;

/// The whole-wave phase has yet to take its VGPRs, from the top.
constexpr unsigned WholeWaveAllowance = 8;

class ArgumentCopies {
public:
  ArgumentCopies(MachineFunction &function, LiveIntervals &intervals)
      : function(function), values(function.getRegInfo()), registers(*values.getTargetRegisterInfo()),
        intervals(intervals) {}

  bool isCrowded(const MachineBasicBlock &block) {
    if (none_of(block, [&](const MachineInstr &each) { return isTupleCopy(each, 0) || isTupleCopy(each, 1); }))
      return false;
    LiveRegUnits live = liveAtEnd(block);
    auto allocatable = make_filter_range(reverse(vgprs()), [&](MCRegister vgpr) { return !values.isReserved(vgpr); });
    for (auto [rank, vgpr] : enumerate(allocatable))
      if (rank < WholeWaveAllowance) live.addReg(vgpr);
    for (const MachineInstr &instruction : reverse(block)) {
      if (instruction.isDebugInstr()) continue;
      live.stepBackward(instruction);
      for (const unsigned physical : {0, 1})
        if (isTupleCopy(instruction, physical) &&
            none_of(*values.getRegClass(instruction.getOperand(1 - physical).getReg()),
                    [&](MCRegister tuple) { return !values.isReserved(tuple) && live.available(tuple); }))
          return true;
    }
    return false;
  }

  void separate(MachineBasicBlock &block) {
    for (MachineInstr *copy : to_vector(make_pointer_range(block))) {
      if (isVgprCopy(*copy, 0)) sinkToUser(*copy);
      if (isVgprCopy(*copy, 1)) hoistToSource(*copy);
    }
  }

private:
  const TargetRegisterClass &vgprs() const { return AmdgpuNames::of(function).registerClass("VGPR_32"); }

  /// Tuples and halves have names such as VGPR4_VGPR5 and VGPR2_HI16.
  bool isVgpr(Register reg) const {
    const StringRef name = reg.isPhysical() ? registers.getName(reg) : "";
    return name.starts_with("VGPR") && !name.contains('_');
  }

  /// Between a virtual register and one physical VGPR, which is this operand.
  bool isVgprCopy(const MachineInstr &instruction, unsigned physical) const {
    return instruction.isCopy() && isVgpr(instruction.getOperand(physical).getReg()) &&
           instruction.getOperand(1 - physical).getReg().isVirtual() && !instruction.getOperand(1).isUndef();
  }

  bool isTupleCopy(const MachineInstr &instruction, unsigned physical) const {
    return isVgprCopy(instruction, physical) && instruction.getOperand(1 - physical).getSubReg() != 0;
  }

  bool touches(const MachineInstr &instruction, Register vgpr) const {
    return !instruction.isDebugInstr() &&
           (instruction.readsRegister(vgpr, &registers) || instruction.modifiesRegister(vgpr, &registers));
  }

  void sinkToUser(MachineInstr &copy) {
    MachineBasicBlock &block = *copy.getParent();
    const Position user = std::find_if(std::next(Position(copy)), block.end(), [&](const MachineInstr &later) {
      return touches(later, copy.getOperand(0).getReg());
    });
    if (user != block.end() && (user->isCall() || user->isReturn())) splitAndMove(copy, 1, user);
  }

  void hoistToSource(MachineInstr &copy) {
    MachineBasicBlock &block = *copy.getParent();
    Position after = copy;
    while (after != block.begin() && !touches(*std::prev(after), copy.getOperand(1).getReg())) --after;
    if (after == block.begin() ? block.isEntryBlock() : std::prev(after)->isCall()) splitAndMove(copy, 0, after);
  }

  /// The virtual `operand` stays behind in a new copy. Moving the old one keeps the physical register's interval right.
  void splitAndMove(MachineInstr &copy, unsigned operand, Position to) {
    MachineBasicBlock &block = *copy.getParent();
    const MachineOperand old = copy.getOperand(operand);
    const Register single = values.createVirtualRegister(&vgprs());
    const MachineOperand other = MachineOperand::CreateReg(single, !old.isDef());
    MachineInstr *rest = BuildMI(block, std::next(Position(copy), old.isDef()), copy.getDebugLoc(), copy.getDesc())
                             .add(old.isDef() ? old : other)
                             .add(old.isDef() ? other : old);
    copy.getOperand(operand).ChangeToRegister(single, old.isDef());
    intervals.InsertMachineInstrInMaps(*rest);
    intervals.createAndComputeVirtRegInterval(single);
    recomputeAndSplit(old.getReg(), function, intervals);
    if (to == Position(copy)) return;
    block.splice(to, &block, copy);
    intervals.handleMove(copy);
  }

  MachineFunction &function;
  MachineRegisterInfo &values;
  const TargetRegisterInfo &registers;
  LiveIntervals &intervals;
};

} // namespace

bool makeRoomForArguments(MachineFunction &function, MachineAnalyses &analyses) {
  ArgumentCopies copies(function, analyses.liveIntervals());
  bool changed = false;
  for (MachineBasicBlock &block : function)
    if (copies.isCrowded(block)) copies.separate(block), changed = true;
  return changed;
}

} // namespace regwave::repairs
