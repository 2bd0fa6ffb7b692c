// Lanes leave a divergent loop on different trips, and after it an SGPR holds only what the last trip put there. Two
// passes forget that. si-fold-operands reads the SGPR in place of the VGPR copy that each lane took along:
//
//   loop:  v_mov_b32 v5, s7
//   after: v_add_u32 v0, s7, v1            // was v5
//
// And machine-cse replaces a comparison or carry after the loop with the same one inside, whose mask lacks the lanes
// that had left. This gives the first its copy back, and repeats the instruction for the second.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/machine_analyses.h"
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

#include "llvm/CodeGen/MachineLoopInfo.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

using namespace machine;

bool endsDivergentLoop(const MachineBasicBlock &block) {
  return any_of(block.terminators(), [](const MachineInstr &each) { return nameOf(each) == "SI_LOOP"; });
}

/// The class of a vector register that could stand in place of this scalar one, if the operand is a plain number.
const TargetRegisterClass *vectorClassFor(const MachineOperand &use) {
  const MachineInstr &user = *use.getParent();
  const MachineRegisterInfo &registers = user.getMF()->getRegInfo();
  const TargetRegisterInfo &info = *registers.getTargetRegisterInfo();
  if (user.isCopy() && user.getOperand(0).getReg().isPhysical()) {
    const TargetRegisterClass *target = info.getMinimalPhysRegClass(user.getOperand(0).getReg());
    return info.isDivergentRegClass(target) ? target : nullptr;
  }
  if (user.isCopy() || user.isRegSequence()) {
    if (!isVector(user.getOperand(0))) return nullptr;
    const TargetRegisterClass *target = registers.getRegClass(user.getOperand(0).getReg());
    return user.isCopy() ? target : info.getSubRegisterClass(target, user.getOperand(use.getOperandNo() + 1).getImm());
  }
  const TargetRegisterClass *allowed = instructionsOf(user).getRegClass(user.getDesc(), use.getOperandNo());
  if (!allowed || !info.isDivergentRegClass(allowed)) return nullptr;
  for (const StringRef name : {"VGPR_16", "VGPR_32", "VReg_64"})
    if (const auto *common = info.getCommonSubClass(allowed, &AmdgpuNames::of(*user.getMF()).registerClass(name)))
      return common;
  return nullptr;
}

void copyInLoop(MachineOperand &use, MachineInstr &definition, const TargetRegisterClass &vectorClass) {
  MachineBasicBlock &block = *definition.getParent();
  MachineRegisterInfo &registers = block.getParent()->getRegInfo();
  const Register copy = registers.createVirtualRegister(&vectorClass);
  BuildMI(block, block.SkipPHIsAndLabels(std::next(definition.getIterator())), definition.getDebugLoc(),
          instructionsOf(definition).get(TargetOpcode::COPY), copy)
      .addReg(use.getReg(), {}, use.getSubReg());
  use.setReg(copy);
  use.setSubReg(0);
}

class ExitMender {
public:
  ExitMender(MachineFunction &function, MachineLoopInfo &loops, ArrayRef<MachineBasicBlock *> latches)
      : function(function), registers(function.getRegInfo()), loops(loops) {
    for (const MachineBasicBlock *latch : latches) divergent.insert(loops.getLoopFor(latch));
  }

  bool mend(MachineInstr &user) {
    if (user.isPHI() || user.isDebugInstr()) return false;
    bool changed = false;
    for (MachineOperand &use : user.explicit_uses()) {
      MachineInstr *definition = definitionOf(use);
      if (!definition || isVector(use) || definition->isTerminator()) continue;
      MachineLoop *loop = divergentLoopBetween(*definition, user);
      if (!loop) continue;
      if (const TargetRegisterClass *vectorClass = vectorClassFor(use)) {
        if (!definition->isPHI() && !definition->isConvergent() && loop->isLoopInvariant(*definition)) continue;
        copyInLoop(use, *definition, *vectorClass);
      } else {
        if (!nameOf(*definition).starts_with("V_") || definition->isConvergent()) continue;
        repeatFor(use, *definition);
      }
      changed = true;
    }
    return changed;
  }

private:
  MachineLoop *divergentLoopBetween(const MachineInstr &definition, const MachineInstr &user) const {
    for (MachineLoop *loop = loops.getLoopFor(definition.getParent()); loop && !loop->contains(&user);
         loop = loop->getParentLoop())
      if (divergent.contains(loop)) return loop;
    return nullptr;
  }

  void repeatFor(MachineOperand &use, const MachineInstr &definition) {
    MachineInstr &user = *use.getParent();
    MachineBasicBlock &block = *user.getParent();
    MachineInstr *repeated = function.CloneMachineInstr(&definition);
    block.insert(user.isTerminator() ? block.getFirstTerminator() : MachineBasicBlock::iterator(user), repeated);
    for (MachineOperand &operand : repeated->explicit_operands()) {
      if (!isVirtual(operand)) continue;
      registers.clearKillFlags(operand.getReg());
      if (!operand.isDef()) continue;
      const Register result = registers.cloneVirtualRegister(operand.getReg());
      if (operand.getReg() == use.getReg()) use.setReg(result);
      operand.setReg(result);
    }
    mend(*repeated);
  }

  MachineFunction &function;
  MachineRegisterInfo &registers;
  MachineLoopInfo &loops;
  SmallPtrSet<const MachineLoop *, 8> divergent;
};

} // namespace

bool mendLoopExits(MachineFunction &function, MachineAnalyses &analyses) {
  SmallVector<MachineBasicBlock *> latches;
  for (MachineBasicBlock &block : function)
    if (endsDivergentLoop(block)) latches.push_back(&block);
  if (latches.empty()) return false;
  ExitMender mender(function, analyses.loops(), latches);
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block) changed |= mender.mend(instruction);
  return changed;
}

} // namespace regwave::repairs
