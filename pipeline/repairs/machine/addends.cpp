// When a scalar multiply-add of halves moves to the vector unit, its addend stays in an SGPR, though the result takes
// the addend's place:
//
//   %3:vgpr_32 = V_FMAC_F16_fake16_e64 0, %0:vgpr_32, 0, %1:sreg_32, 0, %2:sreg_32(tied-def 0)
//
// The addend is copied to a VGPR first.
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

using namespace llvm;

namespace regwave::repairs {

bool copyScalarAddends(MachineFunction &function, MachineAnalyses &) {
  using namespace machine;
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &sum : block) {
      if (!nameOf(sum).starts_with("V_FMAC_F16_")) continue;
      MachineOperand &addend = sum.getOperand(sum.findTiedOperandIdx(0));
      if (!isVirtual(addend) || isVector(addend)) continue;
      const Register copy = function.getRegInfo().cloneVirtualRegister(sum.getOperand(0).getReg());
      BuildMI(block, sum, sum.getDebugLoc(), instructionsOf(sum).get(TargetOpcode::COPY), copy)
          .addReg(addend.getReg(), {}, addend.getSubReg());
      addend.setReg(copy);
      addend.setSubReg(0);
      changed = true;
    }
  return changed;
}

} // namespace regwave::repairs
