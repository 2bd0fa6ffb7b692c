// A product that is rounded to half is selected as a multiply-add with +0, which turns a product of -0 into +0:
//
//   v_fma_mixlo_f16 v0, v0, v1, 0    // half(-1.0f * 0.0f)
//
// The addend is negated, which costs nothing. Only those patterns leave an immediate there: a zero that the program
// adds is still in a register.
#include "pipeline/repairs/selection/passes.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace regwave::repairs {

bool keepNegativeZeroProducts(MachineFunction &function, MachineAnalyses &) {
  constexpr unsigned AddendModifiers = 5, Addend = 6;
  constexpr int64_t Negate = 1;
  const TargetInstrInfo &instructions = *function.getSubtarget().getInstrInfo();
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block) {
      if (instruction.getNumOperands() <= Addend) continue;
      const MachineOperand &addend = instruction.getOperand(Addend);
      if (!addend.isImm() || addend.getImm() != 0) continue;
      if (!instructions.getName(instruction.getOpcode()).starts_with("V_FMA_MIX")) continue;
      MachineOperand &modifiers = instruction.getOperand(AddendModifiers);
      modifiers.setImm(modifiers.getImm() | Negate);
      changed = true;
    }
  return changed;
}

} // namespace regwave::repairs
