// With true 16-bit registers, the pattern for a 64-bit byte swap passes each word through one of them:
//
//   %1:vgpr_16 = COPY %0.sub0
//   %2:vgpr_32 = COPY %1             // has lost the upper half, unless a later pass folds the copies
//
// A register that is only copied from a whole word and to whole words is made a whole word too.
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

using namespace llvm;

namespace regwave::repairs {

bool widenCopiedWords(MachineFunction &function, MachineAnalyses &) {
  using namespace machine;
  MachineRegisterInfo &registers = function.getRegInfo();
  auto copiesToWord = [](const MachineInstr &user) {
    return user.isCopy() && isVector(user.getOperand(0)) && bitsOf(user.getOperand(0)) == 32;
  };
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (const MachineInstr &copy : block) {
      if (!copy.isCopy() || !copy.getOperand(1).getSubReg() || !isVector(copy.getOperand(0))) continue;
      if (bitsOf(copy.getOperand(0)) != 16 || bitsOf(copy.getOperand(1)) != 32) continue;
      const Register half = copy.getOperand(0).getReg();
      const auto users = registers.use_nodbg_instructions(half);
      if (users.empty() || !all_of(users, copiesToWord)) continue;
      registers.setRegClass(half, registers.getRegClass(users.begin()->getOperand(0).getReg()));
      changed = true;
    }
  return changed;
}

} // namespace regwave::repairs
