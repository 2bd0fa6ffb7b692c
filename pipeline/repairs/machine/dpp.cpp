// gcn-dpp-combine merges a move between lanes into the instructions that use it. With some that changes the result:
//
//   v_mov_b32_dpp v2, v0 row_shr:1
//   v_sub_u32 v0, v1, v2             // becomes v_subrev_u32_dpp v0, v0, v1 row_shr:1
//
// - Hardware takes the second source of an integer v_subrev from the other lane, not the first as the manuals say.
//   Before RDNA3 the reversed shifts do the same. LLVM and Mesa have both found this on GPUs.
// - A lane that gets 1 from the move is taken to leave the other factor of a 24-bit multiply whole, upper byte and all.
// - An instruction with operands of two widths gets an encoding that does not exist, or too narrow a tied operand.
// - A tuple that holds the move twice is followed to the same part both times, which crashes the pass.
//
// A copy in front of such a user keeps the move apart.
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

using namespace machine;

bool mixesWidths(const MachineOperand &use) {
  return any_of(use.getParent()->explicit_operands(), [&](const MachineOperand &other) {
    return isVector(other) && (bitsOf(other) > 32) != (bitsOf(use) > 32);
  });
}

/// The pass commutes a subtraction to bring the move into its first source.
bool becomesReversed(const MachineOperand &use) {
  const MachineInstr &user = *use.getParent();
  const StringRef name = nameOf(user);
  const bool isFirstSource = use.getOperandNo() == user.getNumExplicitDefs();
  if (name.starts_with("V_SUB") && !name.contains("_F"))
    return user.isCommutable() && name.contains("REV") == isFirstSource;
  return name.contains("REV_") && name.contains("SH") && isFirstSource &&
         !user.getMF()->getSubtarget().checkFeatures("+gfx11-insts");
}

/// Its operands are the result, the old value, the source, the pattern, two masks and bound_ctrl.
bool mayGiveOne(const MachineInstr &move) {
  return constantOf(move.getOperand(1)) == 1 && move.getOperand(6).getImm() == 0;
}

bool mergesWrongly(const MachineInstr &move, const MachineOperand &use) {
  const MachineInstr &user = *use.getParent();
  auto isSame = [&](const MachineOperand &operand) { return operand.isReg() && operand.getReg() == use.getReg(); };
  if (user.isRegSequence()) return count_if(user.operands(), isSame) > 1;
  const StringRef name = nameOf(user);
  if (name.starts_with("V_MUL_") && name.contains("24_e")) return mayGiveOne(move);
  return name.starts_with("V_") && (mixesWidths(use) || becomesReversed(use));
}

void findWrongUses(const MachineInstr &move, Register value, SmallVectorImpl<MachineOperand *> &wrong) {
  for (MachineOperand &use : move.getMF()->getRegInfo().use_nodbg_operands(value)) {
    if (mergesWrongly(move, use))
      wrong.push_back(&use);
    else if (use.getParent()->isRegSequence())
      findWrongUses(move, use.getParent()->getOperand(0).getReg(), wrong);
  }
}

} // namespace

bool guardDpp(MachineFunction &function, MachineAnalyses &) {
  SmallVector<MachineOperand *> uses;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block)
      if (instruction.isConvergent() && nameOf(instruction).starts_with("V_MOV_B") &&
          isVirtual(instruction.getOperand(0)))
        findWrongUses(instruction, instruction.getOperand(0).getReg(), uses);
  for (MachineOperand *use : uses) passThroughCopy(*use);
  return !uses.empty();
}

} // namespace regwave::repairs
