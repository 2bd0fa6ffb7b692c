// Small questions about machine code that several repairs ask.
#pragma once

#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/opcode_name.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

#include <optional>

namespace regwave::repairs::machine {

inline const llvm::TargetInstrInfo &instructionsOf(const llvm::MachineInstr &instruction) {
  return *instruction.getMF()->getSubtarget().getInstrInfo();
}

/// Whether it names the register, such as "SCC". That needs no AmdgpuNames.
inline bool isRegister(const llvm::MachineOperand &operand, llvm::StringRef name) {
  return operand.isReg() && operand.getReg().isPhysical() &&
         operand.getParent()->getMF()->getSubtarget().getRegisterInfo()->getName(operand.getReg()) == name;
}

inline bool isVirtual(const llvm::MachineOperand &operand) { return operand.isReg() && operand.getReg().isVirtual(); }

/// A virtual VGPR or AGPR.
inline bool isVector(const llvm::MachineOperand &operand) {
  if (!isVirtual(operand)) return false;
  const llvm::MachineRegisterInfo &registers = operand.getParent()->getMF()->getRegInfo();
  return registers.getTargetRegisterInfo()->isDivergentRegClass(registers.getRegClass(operand.getReg()));
}

/// Of a virtual register, or of the part that the operand names.
inline unsigned bitsOf(const llvm::MachineOperand &operand) {
  const llvm::MachineRegisterInfo &registers = operand.getParent()->getMF()->getRegInfo();
  const llvm::TargetRegisterInfo &info = *registers.getTargetRegisterInfo();
  return operand.getSubReg() ? info.getSubRegIdxSize(operand.getSubReg())
                             : info.getRegSizeInBits(*registers.getRegClass(operand.getReg())).getFixedValue();
}

/// In SSA form.
inline llvm::MachineInstr *definitionOf(const llvm::MachineOperand &operand) {
  return isVirtual(operand) ? operand.getParent()->getMF()->getRegInfo().getVRegDef(operand.getReg()) : nullptr;
}

/// An immediate, or a register that one is moved to.
inline std::optional<int64_t> constantOf(const llvm::MachineOperand &operand) {
  if (operand.isImm()) return operand.getImm();
  const llvm::MachineInstr *definition = definitionOf(operand);
  if (!definition || !(definition->isCopy() || definition->isMoveImmediate())) return std::nullopt;
  return constantOf(definition->getOperand(1));
}

/// Keeps a peephole pass from joining an instruction to the one that makes its operand. A later pass removes the copy.
inline void passThroughCopy(llvm::MachineOperand &use) {
  llvm::MachineInstr &user = *use.getParent();
  const llvm::Register copy = user.getMF()->getRegInfo().cloneVirtualRegister(use.getReg());
  BuildMI(*user.getParent(), user, user.getDebugLoc(), instructionsOf(user).get(llvm::TargetOpcode::COPY), copy)
      .addReg(use.getReg());
  use.setReg(copy);
}

/// Has the instruction read a scalar operand of 32 bits from a VGPR.
inline void copyToVgpr(llvm::MachineOperand &use) {
  llvm::MachineInstr &user = *use.getParent();
  llvm::MachineFunction &function = *user.getMF();
  const llvm::Register copy =
      function.getRegInfo().createVirtualRegister(&AmdgpuNames::of(function).registerClass("VGPR_32"));
  BuildMI(*user.getParent(), user, user.getDebugLoc(), instructionsOf(user).get(llvm::TargetOpcode::COPY), copy)
      .addReg(use.getReg(), {}, use.getSubReg());
  use.setReg(copy);
  use.setSubReg(0);
}

} // namespace regwave::repairs::machine
