// On CDNA, si-peephole-sdwa turns a shift or mask into a selection of bytes in the instruction next to it. That keeps
// the value only if the selection extends the field as the shift did:
//
//   v_ashrrev_i16 v0, 8, v0          // the upper half is zero
//   v_xor_b32 v0, v0, v1             // becomes v_xor_b32_sdwa v0, sext(v0), v1 src0_sel:BYTE_1
//
// An operand that is a float loses its sign extension, and two selections in a row are combined wrongly if they are
// the same or only the first is signed. A copy between the two instructions keeps the pass from joining them.
//
// The pass also lets a select or an add with carry read an SGPR beside VCC, which is one scalar operand too many.
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

using namespace machine;

/// The bits that an instruction extracts, or into which a left shift puts its operand.
struct Field {
  int64_t offset, width;
  bool isSigned = false;

  bool hasSameBitsAs(const Field &other) const { return offset == other.offset && width == other.width; }
};

std::optional<Field> fieldOfShift(const MachineInstr &shift, int64_t bits, bool isSigned) {
  const int64_t amount = constantOf(shift.getOperand(1)).value_or(0);
  if (amount != bits / 2 && amount != bits - 8) return std::nullopt;
  return Field{amount, bits - amount, isSigned};
}

std::optional<Field> extractedBy(const MachineInstr &instruction) {
  const StringRef name = nameOf(instruction);
  if (name.starts_with("V_LSHRREV_B32_e") || name.starts_with("V_ASHRREV_I32_e"))
    return fieldOfShift(instruction, 32, name.starts_with("V_ASHR"));
  if (name.starts_with("V_LSHRREV_B16_e") || name.starts_with("V_ASHRREV_I16_e"))
    return fieldOfShift(instruction, 16, name.starts_with("V_ASHR"));
  if (name == "V_BFE_U32_e64" || name == "V_BFE_I32_e64") {
    const int64_t offset = constantOf(instruction.getOperand(2)).value_or(1);
    const int64_t width = constantOf(instruction.getOperand(3)).value_or(0);
    if ((width == 8 || width == 16) && offset % width == 0) return Field{offset, width, name == "V_BFE_I32_e64"};
  }
  if (name.starts_with("V_AND_B32_e"))
    for (const MachineOperand &operand : instruction.explicit_uses())
      if (const auto mask = constantOf(operand); mask == 0xff || mask == 0xffff) return Field{0, mask == 0xff ? 8 : 16};
  return std::nullopt;
}

std::optional<Field> insertedBy(const MachineInstr *instruction) {
  const StringRef name = instruction ? nameOf(*instruction) : "";
  if (name.starts_with("V_LSHLREV_B32_e")) return fieldOfShift(*instruction, 32, false);
  if (name.starts_with("V_LSHLREV_B16_e")) return fieldOfShift(*instruction, 16, false);
  return std::nullopt;
}

/// The last part of the name, as "F32" in V_CVT_I32_F32_e64.
StringRef sourceTypeOf(const MachineInstr &instruction) {
  return nameOf(instruction).rsplit('_').first.rsplit('_').second;
}

bool feedsExtraction(const MachineInstr &instruction) {
  return any_of(instruction.getMF()->getRegInfo().use_nodbg_instructions(instruction.getOperand(0).getReg()),
                [](const MachineInstr &user) { return extractedBy(user).has_value(); });
}

bool isExtendedWronglyBy(const MachineInstr &user, const MachineInstr &extraction, const Field &field) {
  if (!field.isSigned || !nameOf(user).starts_with("V_")) return false;
  const StringRef type = sourceTypeOf(user);
  if (type.ends_with("16")) return type.contains('F') && field.width == 8;
  return type.contains('F') || sourceTypeOf(extraction) == "I16";
}

bool combinesWronglyWith(const MachineInstr &user, const Field &field) {
  const std::optional<Field> next = extractedBy(user);
  if (!next) return false;
  // Two later selections may combine to the same as this one.
  return (field.isSigned && !next->isSigned) ||
         (field.offset != 0 && (next->hasSameBitsAs(field) || feedsExtraction(user)));
}

/// An OR of two left shifts takes on the selection of either.
bool insertsInto(const MachineOperand &value, const Field &field) {
  const MachineInstr *definition = definitionOf(value);
  if (definition && nameOf(*definition).starts_with("V_OR_B32_e"))
    return insertedBy(definitionOf(definition->getOperand(1))) && insertedBy(definitionOf(definition->getOperand(2)));
  const std::optional<Field> earlier = insertedBy(definition);
  return earlier && earlier->hasSameBitsAs(field);
}

} // namespace

bool guardSdwa(MachineFunction &function, MachineAnalyses &) {
  SmallVector<MachineOperand *> uses;
  // The pass goes block by block, and combines two extractions only if it has met the second already.
  SmallPtrSet<const MachineBasicBlock *, 16> earlier;
  for (MachineBasicBlock &block : function) {
    for (MachineInstr &instruction : block) {
      if (const auto field = insertedBy(&instruction); field && insertsInto(instruction.getOperand(2), *field))
        uses.push_back(&instruction.getOperand(2));
      if (const auto field = extractedBy(instruction); field && isVirtual(instruction.getOperand(0)))
        for (MachineOperand &use : function.getRegInfo().use_nodbg_operands(instruction.getOperand(0).getReg()))
          if (const MachineInstr &user = *use.getParent();
              isExtendedWronglyBy(user, instruction, *field) ||
              (earlier.contains(user.getParent()) && combinesWronglyWith(user, *field)))
            uses.push_back(&use);
    }
    earlier.insert(&block);
  }
  if (uses.empty() || function.getSubtarget().checkFeatures("+gfx11-insts")) return false;
  for (MachineOperand *use : uses) passThroughCopy(*use);
  return true;
}

bool copyScalarsOfSdwa(MachineFunction &function, MachineAnalyses &) {
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block) {
      const auto readsVcc = [](const MachineOperand &use) { return isRegister(use, "VCC") && use.isUse(); };
      if (!nameOf(instruction).ends_with("_sdwa") || none_of(instruction.implicit_operands(), readsVcc)) continue;
      for (MachineOperand &source : instruction.explicit_uses())
        if (isVirtual(source) && !isVector(source)) copyToVgpr(source), changed = true;
    }
  return changed;
}

} // namespace regwave::repairs
