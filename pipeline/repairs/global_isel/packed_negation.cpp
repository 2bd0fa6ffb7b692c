// Both selectors fold the negation of halves into a packed instruction that then reads them as integers. Such an
// instruction has no negation, so the signs are not flipped:
//
//   add <2 x i16> (bitcast (fneg <2 x half> %a)), %b          ; v_pk_add_u16 v0, v0, v1 neg_lo:[1,0] neg_hi:[1,0]
//
// An instruction of their own flips them first.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/repairs/global_isel/generic.h"
#include "pipeline/repairs/global_isel/passes.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// The bits of a packed source's modifiers.
constexpr int64_t NegateLow = 1, NegateHigh = 2, HighFromHigh = 8;

bool isPackedInteger(const MachineInstr &instruction) {
  const StringRef name = nameOf(instruction);
  return (name.starts_with("V_PK_") || name.starts_with("V_DOT2_")) &&
         (name.ends_with("_I16") || name.ends_with("_U16") || name.ends_with("_B16"));
}

/// Adding 0x8000 flips a sign, and a packed addition can pick the halves in the same way as the instruction did.
void negateAhead(MachineInstr &instruction, MachineOperand &modifiers, MachineOperand &source) {
  MachineFunction &function = *instruction.getMF();
  const AmdgpuNames &names = AmdgpuNames::of(function);
  auto emit = [&](StringRef opcode) {
    return BuildMI(*instruction.getParent(), instruction, instruction.getDebugLoc(),
                   function.getSubtarget().getInstrInfo()->get(names.opcode(opcode)),
                   function.getRegInfo().createVirtualRegister(&names.registerClass("VGPR_32")));
  };
  const int64_t bits = modifiers.getImm();
  const uint32_t signs = (bits & NegateLow ? 0x8000 : 0) | (bits & NegateHigh ? 0x8000'0000 : 0);
  const Register addend = emit("V_MOV_B32_e32").addImm(static_cast<int32_t>(signs)).getReg(0);
  const MachineInstrBuilder sum =
      emit("V_PK_ADD_U16").addImm(bits & ~(NegateLow | NegateHigh)).add(source).addImm(HighFromHigh).addReg(addend);
  // The clamp, and four fields that the modifiers stand for.
  sum.addImm(0).addImm(0).addImm(0).addImm(0).addImm(0);
  if (source.isReg()) function.getRegInfo().clearKillFlags(source.getReg());
  modifiers.setImm(HighFromHigh);
  source.ChangeToRegister(sum.getReg(0), /*isDef=*/false);
}

} // namespace

bool negatePackedIntegers(MachineFunction &function, MachineAnalyses &) {
  bool changed = false;
  for (MachineInstr *instruction : instructionsWhere(function, isPackedInteger)) {
    const unsigned sources = nameOf(*instruction).contains("_MAD_") ? 3 : 2;
    for (unsigned index = 1; index < 2 * sources; index += 2) {
      MachineOperand &modifiers = instruction->getOperand(index);
      if (!(modifiers.getImm() & (NegateLow | NegateHigh))) continue;
      negateAhead(*instruction, modifiers, instruction->getOperand(index + 1));
      changed = true;
    }
  }
  return changed;
}

} // namespace regwave::repairs
