// GlobalISel expands a wide product into 32-bit parts, and leaves out those that it knows to be zero. Where that is all
// of a column, the sum of the columns has no register for it, and the next pass crashes:
//
//   %5:_(s32), %6:_(s1) = G_UADDE %3, $noreg, %4         ; from mul i128 (zext i64 %a), (zext i64 %b)
//
// The missing operand is given its value, zero.
#include "pipeline/repairs/global_isel/generic.h"
#include "pipeline/repairs/global_isel/passes.h"

#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"

using namespace llvm;

namespace regwave::repairs {

bool supplyMissingZeros(MachineFunction &function, MachineAnalyses &) {
  auto isMissing = [](const MachineOperand &operand) { return !operand.getReg(); };
  const auto sums = instructionsWhere(function, [&](const MachineInstr &instruction) {
    return is_contained({TargetOpcode::G_ADD, TargetOpcode::G_UADDO, TargetOpcode::G_UADDE}, instruction.getOpcode()) &&
           any_of(instruction.all_uses(), isMissing);
  });
  for (MachineInstr *sum : sums) {
    const Register zero = MachineIRBuilder(*sum).buildConstant(LLT::scalar(32), 0).getReg(0);
    for (MachineOperand &operand : make_filter_range(sum->all_uses(), isMissing)) operand.setReg(zero);
  }
  return !sums.empty();
}

} // namespace regwave::repairs
