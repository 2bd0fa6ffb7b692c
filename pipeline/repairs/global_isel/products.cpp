// GlobalISel expands a wide product into 32-bit parts, and leaves out those that it knows to be zero. Where that is all
// of a column, the sum of the columns has no register for it, and the next pass crashes:
//
//   %5:_(s32), %6:_(s1) = G_UADDE %3, $noreg, %4         ; from mul i128 (zext i64 %a), (zext i64 %b)
//
// The missing operand is given its value, zero.
#include "pipeline/framework/overrides.h"
#include "pipeline/repairs/global_isel/overrides.h"

#include "llvm/CodeGen/GlobalISel/GISelChangeObserver.h"
#include "llvm/CodeGen/GlobalISel/LegalizerHelper.h"
#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"
#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

void supplyZeros(MachineInstr &sum, LegalizerHelper &helper) {
  for (MachineOperand &operand : sum.all_uses()) {
    if (operand.getReg()) continue;
    helper.MIRBuilder.setInstrAndDebugLoc(sum);
    const Register zero = helper.MIRBuilder.buildConstant(LLT::scalar(32), 0).getReg(0);
    helper.Observer.changingInstr(sum);
    operand.setReg(zero);
    helper.Observer.changedInstr(sum);
  }
}

bool legalizeCustom(const LegalizerInfo &self, LegalizerHelper &helper, MachineInstr &instruction,
                    LostDebugLocObserver &locations) {
  auto expand = [&] { return stock<&LegalizerInfo::legalizeCustom>(self, helper, instruction, locations); };
  if (instruction.getOpcode() != TargetOpcode::G_MUL) return expand();
  const MachineInstr *before = instruction.getPrevNode();
  const Register product = instruction.getOperand(0).getReg();
  if (!expand()) return false;
  for (MachineInstr *part = helper.MIRBuilder.getMRI()->getVRegDef(product); part && part != before;
       part = part->getPrevNode())
    if (isPreISelGenericOpcode(part->getOpcode())) supplyZeros(*part, helper);
  return true;
}

} // namespace

void mendProducts(const LegalizerInfo &legalizer) {
  overrideVirtual<&LegalizerInfo::legalizeCustom, legalizeCustom>(legalizer);
}

} // namespace regwave::repairs
