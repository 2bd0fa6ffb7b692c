// With true 16-bit registers, the pattern for a 64-bit byte swap passes each word through one of them:
//
//   %1:vgpr_16 = COPY %0.sub0
//   %2:vgpr_32 = COPY %1             // has lost the upper half, unless a later pass folds the copies
//
// A register that is only copied from a whole word and to whole words is made a whole word too.
//
// When a uniform half moves to a VGPR, the reverse can happen, and the value is lost:
//
//   %2:vgpr_32 = REG_SEQUENCE %1:vgpr_32, %subreg.lo16, ...
//
// Such an operand is made the low half of its word.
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

bool narrowWordsInSequences(MachineFunction &function, MachineAnalyses &) {
  using namespace machine;
  const TargetRegisterInfo &registers = *function.getSubtarget().getRegisterInfo();
  const unsigned lowHalf = *find_if(seq(1u, registers.getNumSubRegIndices()), [&](unsigned index) {
    return StringRef(registers.getSubRegIndexName(index)) == "lo16";
  });
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &sequence : make_filter_range(block, std::mem_fn(&MachineInstr::isRegSequence)))
      for (unsigned index = 1; index < sequence.getNumOperands(); index += 2) {
        MachineOperand &part = sequence.getOperand(index);
        if (registers.getSubRegIdxSize(sequence.getOperand(index + 1).getImm()) != 16) continue;
        if (!isVector(part) || bitsOf(part) != 32) continue;
        part.setSubReg(registers.composeSubRegIndices(part.getSubReg(), lowHalf));
        changed = true;
      }
  return changed;
}

} // namespace regwave::repairs
