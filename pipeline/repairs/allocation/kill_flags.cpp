// si-fold-operands turns a scalar address in scratch, and its copy to a VGPR, into one vector instruction where the
// scalar one stood. If that is ahead of the copy's loop, the use keeps a kill flag that the machine verifier refuses:
//
//   %1:sreg_32 = S_ADD_I32 %stack.0, %0         %2:vgpr_32 = V_ADD_U32 %0, %stack.0
//   loop:                                       loop:
//   %2:vgpr_32 = COPY %1
//   BUFFER_STORE killed %2                      BUFFER_STORE killed %2
//
// So such copies lose their kill flags first. LLVM computes the flags afresh before it allocates.
#include "pipeline/repairs/allocation/passes.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// Whether a stack object is the operand, or is at most `depth` instructions away from it. Copies do not count.
bool comesFromStackObject(const MachineOperand &operand, unsigned depth, const MachineRegisterInfo &values) {
  if (operand.isFI()) return true;
  if (depth == 0 || !operand.isReg() || !operand.getReg().isVirtual()) return false;
  const MachineInstr *definition = values.getUniqueVRegDef(operand.getReg());
  if (!definition || definition->isPHI()) return false;
  return any_of(definition->uses(), [&](const MachineOperand &source) {
    return comesFromStackObject(source, definition->isCopy() ? depth : depth - 1, values);
  });
}

} // namespace

bool dropKillsOfStackAddresses(MachineFunction &function, MachineAnalyses &) {
  // The arithmetic, and the move of the object's address.
  constexpr unsigned Depth = 2;
  if (!function.getFrameInfo().hasStackObjects()) return false;
  const MachineRegisterInfo &values = function.getRegInfo();
  bool changed = false;
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &copy : block) {
      if (!copy.isCopy() || !copy.getOperand(0).getReg().isVirtual()) continue;
      if (!comesFromStackObject(copy.getOperand(1), Depth, values)) continue;
      values.clearKillFlags(copy.getOperand(0).getReg());
      changed = true;
    }
  return changed;
}

} // namespace regwave::repairs
