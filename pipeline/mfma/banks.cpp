#include "pipeline/mfma/banks.h"

#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/opcode_name.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace regwave::mfma {
namespace {

const TargetInstrInfo &instructionsOf(const MachineInstr &instruction) {
  return *instruction.getMF()->getSubtarget().getInstrInfo();
}

} // namespace

Bank bankOf(const MachineFunction &function, Register reg) {
  const TargetRegisterInfo &info = *function.getSubtarget().getRegisterInfo();
  const TargetRegisterClass *virtualClass = reg.isVirtual() ? function.getRegInfo().getRegClassOrNull(reg) : nullptr;
  if (!virtualClass && !reg.isPhysical()) return Bank::None;
  const StringRef name = virtualClass ? info.getRegClassName(virtualClass) : info.getName(reg);
  if (name.starts_with("VGPR") || name.starts_with("VReg_")) return Bank::Vgpr;
  if (name.starts_with("AGPR") || name.starts_with("AReg_")) return Bank::Agpr;
  return name.starts_with("AV_") ? Bank::Either : Bank::None;
}

const TargetRegisterClass &tupleClass(const MachineFunction &function, Bank bank, unsigned count) {
  const std::string letter = bank == Bank::Agpr ? "A" : "V";
  return AmdgpuNames::of(function).registerClass(
      count == 1 ? letter + "GPR_32" : letter + "Reg_" + std::to_string(count * RegisterBits) + "_Align2");
}

unsigned widthOf(const MachineFunction &function, Register reg) {
  return function.getSubtarget().getRegisterInfo()->getRegSizeInBits(reg, function.getRegInfo()) / RegisterBits;
}

unsigned widthOf(const MachineOperand &operand) {
  const MachineFunction &function = *operand.getParent()->getMF();
  if (!operand.getSubReg()) return widthOf(function, operand.getReg());
  return function.getSubtarget().getRegisterInfo()->getSubRegIdxSize(operand.getSubReg()) / RegisterBits;
}

unsigned capacityOf(const MachineFunction &function, Bank bank) {
  return count_if(tupleClass(function, bank, 1), [&](MCPhysReg reg) { return !function.getRegInfo().isReserved(reg); });
}

bool isMatrixInstruction(const MachineInstr &instruction) {
  const StringRef name = nameOf(instruction);
  return name.starts_with("V_MFMA_") || name.starts_with("V_SMFMAC_");
}

bool isAccumulator(const MachineOperand &operand) {
  constexpr unsigned MfmaAddend = 3;
  const MachineInstr &instruction = *operand.getParent();
  if (!operand.isReg() || operand.isImplicit() || !isMatrixInstruction(instruction)) return false;
  if (operand.isDef()) return true;
  return nameOf(instruction).starts_with("V_SMFMAC_") ? operand.isTied() : operand.getOperandNo() == MfmaAddend;
}

void useAgprOpcode(MachineInstr &instruction) {
  const auto [before, after] = nameOf(instruction).split("_vgprcd");
  const unsigned opcode = AmdgpuNames::of(*instruction.getMF()).opcode((before + after).str());
  instruction.setDesc(instructionsOf(instruction).get(opcode));
}

} // namespace regwave::mfma
