// Where a GPU has no instruction for llvm.minimum or llvm.maximum, GlobalISel adds a test for NaN. It leaves that out
// if the first operand is never one, whatever the second may be:
//
//   maximum((fadd nnan %a, %b), %c)          ; v_max_f32 alone, which drops a NaN in %c
//
// Such operands change places.
#include "pipeline/repairs/global_isel/generic.h"
#include "pipeline/repairs/global_isel/passes.h"

#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"
#include "llvm/CodeGen/GlobalISel/Utils.h"

using namespace llvm;

namespace regwave::repairs {

bool putPossibleNanFirst(MachineFunction &function, MachineAnalyses &) {
  const MachineRegisterInfo &values = function.getRegInfo();
  const auto extrema = instructionsWhere(function, [&](const MachineInstr &instruction) {
    return is_contained({TargetOpcode::G_FMINIMUM, TargetOpcode::G_FMAXIMUM}, instruction.getOpcode()) &&
           !instruction.getFlag(MachineInstr::FmNoNans) &&
           isKnownNeverNaN(instruction.getOperand(1).getReg(), values) &&
           !isKnownNeverNaN(instruction.getOperand(2).getReg(), values) &&
           !function.getSubtarget().getLegalizerInfo()->isLegal(instruction, values);
  });
  for (MachineInstr *extremum : extrema) {
    const auto [result, first, second] = extremum->getFirst3Regs();
    extremum->getOperand(1).setReg(second);
    extremum->getOperand(2).setReg(first);
  }
  return !extrema.empty();
}

} // namespace regwave::repairs
