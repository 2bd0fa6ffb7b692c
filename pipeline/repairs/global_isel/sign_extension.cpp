// GlobalISel extends a sign within 64 bits as if it were always in the low half. In VGPRs it then extends the low half
// in place of the high one, and in SGPRs it leaves the high half undefined:
//
//   ashr (shl i64 %x, 16), 16          ; low = x.low, high = v_bfe_i32 x.low, 0, 16
//
// An extension from the high half is split beforehand.
#include "pipeline/repairs/global_isel/generic.h"
#include "pipeline/repairs/global_isel/passes.h"

#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"

using namespace llvm;

namespace regwave::repairs {

bool splitSignExtensions(MachineFunction &function, MachineAnalyses &) {
  constexpr LLT Word = LLT::scalar(32);
  const auto extensions = instructionsWhere(function, [](const MachineInstr &instruction) {
    return instruction.getOpcode() == TargetOpcode::G_SEXT_INREG && instruction.getOperand(2).getImm() > 32;
  });
  for (MachineInstr *extension : extensions) {
    MachineIRBuilder builder(*extension);
    const MachineInstrBuilder halves = builder.buildUnmerge(Word, extension->getOperand(1));
    const Register high =
        builder.buildSExtInReg(Word, halves.getReg(1), extension->getOperand(2).getImm() - 32).getReg(0);
    builder.buildMergeLikeInstr(extension->getOperand(0), {halves.getReg(0), high});
    extension->eraseFromParent();
  }
  return !extensions.empty();
}

} // namespace regwave::repairs
