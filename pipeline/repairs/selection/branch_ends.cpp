// Where paths join, SI_END_CF switches lanes back on, and must come first. Nothing but the order of the source says so,
// and SelectionDAG's scheduler leaves that order where two uniform comparisons compete for SCC:
//
//   %5 = V_AND_B32 15, %3    // runs for no lane, since all have left the loop
//   SI_END_CF %4
//
// LLVM would still restore EXEC at the top, unless the block itself defines the mask, as a PHI after a loop does. There
// SI_END_CF is moved up.
#include "pipeline/repairs/selection/passes.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// Returns whether it was late.
bool moveToTop(MachineInstr &end, MachineBasicBlock::iterator top) {
  MachineBasicBlock &block = *end.getParent();
  const MachineRegisterInfo &registers = block.getParent()->getRegInfo();
  SmallVector<MachineInstr *, 2> chain{&end};
  MachineInstr *mask = registers.getVRegDef(end.getOperand(0).getReg());
  for (; mask && mask->isCopy() && mask->getParent() == &block;
       mask = registers.getVRegDef(mask->getOperand(1).getReg()))
    chain.push_back(mask);
  if (!mask || !mask->isPHI() || mask->getParent() != &block) return false;

  const Register exec = end.implicit_operands().begin()->getReg();
  const auto needsLanes = [&](const MachineInstr &each) {
    return each.readsRegister(exec, registers.getTargetRegisterInfo());
  };
  if (none_of(make_range(top, MachineBasicBlock::iterator(end)), needsLanes)) return false;
  for (MachineInstr *each : reverse(chain))
    if (each == &*top)
      ++top;
    else
      each->moveBefore(&*top);
  return true;
}

} // namespace

bool endBranchesFirst(MachineFunction &function, MachineAnalyses &) {
  const TargetInstrInfo &instructions = *function.getSubtarget().getInstrInfo();
  bool changed = false;
  for (MachineBasicBlock &block : function) {
    // LLVM gives each join a block of its own.
    const auto end =
        find_if(block, [&](const MachineInstr &each) { return instructions.getName(each.getOpcode()) == "SI_END_CF"; });
    if (end != block.end()) changed |= moveToTop(*end, block.getFirstNonPHI());
  }
  return changed;
}

} // namespace regwave::repairs
