// Four small slips of the passes that fold constants and modifiers into instructions:
//
//   v_or_b32 v0, -1, v1              // becomes v_mov_b32 v0, v1
//   v_max_f32 v0, v1, |v1| clamp     // is taken for a mere clamp of v1
//   s_mov_b64 s[0:1], 0x123456789    // is made of a vector constant, and cannot be encoded
//   v_fma_f64 v[0:1], K, v[0:1], L   // takes K for an inline constant if L is a constant too
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/overrides.h"
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

using namespace machine;

/// si-fold-operands finds constants as it goes and at once folds what it has made, so it must be caught in the act. It
/// turns an OR into a move if both operands are constant, having put the result in, or if one is -1.
struct OrWatcher final : MachineFunction::Delegate {
  void MF_HandleInsertion(MachineInstr &) override {}
  void MF_HandleRemoval(MachineInstr &) override {}

  void MF_HandleChangeDesc(MachineInstr &instruction, const MCInstrDesc &next) override {
    const StringRef name = nameOf(instruction);
    if (next.isMoveImmediate() && (name == "S_OR_B32" || name.starts_with("V_OR_B32_e")) &&
        !instruction.getOperand(1).isImm())
      instruction.getOperand(1).ChangeToImmediate(-1);
  }
};

OrWatcher orWatcher;

/// Its operands are the result, a source after its modifiers twice, and the clamp bit.
bool isFalseClamp(const MachineInstr &instruction) {
  const StringRef name = nameOf(instruction);
  const bool isMaximum = name.starts_with("V_PK_MAX_") || (name.starts_with("V_MAX_") && name.ends_with("_e64"));
  if (!isMaximum || !name.contains('F')) return false;
  const MachineOperand &first = instruction.getOperand(2), &second = instruction.getOperand(4);
  if (!isVirtual(first) || !isVirtual(second) || !instruction.getOperand(5).getImm()) return false;
  const MachineRegisterInfo &registers = instruction.getMF()->getRegInfo();
  auto origin = [&](const MachineOperand &source) {
    return registers.getTargetRegisterInfo()->lookThruCopyLike(source.getReg(), &registers);
  };
  return instruction.getOperand(1).getImm() != instruction.getOperand(3).getImm() && origin(first) == origin(second);
}

bool fitsScalarMove(int64_t value) {
  constexpr double InlineMagnitudes[] = {0.5, 1, 2, 4};
  constexpr int64_t InverseOfTwoPi = 0x3fc45f306dc9c882;
  return (value >= -16 && value <= UINT32_MAX) || value == InverseOfTwoPi ||
         is_contained(InlineMagnitudes, std::abs(bit_cast<double>(value)));
}

/// To fold an addend, LLVM first folds the factors that are inline constants. Whatever S_MOV_B64_IMM_PSEUDO moves
/// passes for one, and stays folded though none of our targets has an instruction for the addend.
bool foldImmediate(const TargetInstrInfo &instructions, MachineInstr &user, MachineInstr &move, Register constant,
                   MachineRegisterInfo *registers) {
  const auto isWideLiteral = [](const MachineOperand &source) {
    const MachineInstr *definition = definitionOf(source);
    return definition && nameOf(*definition) == "S_MOV_B64_IMM_PSEUDO";
  };
  if (is_contained({"V_FMA_F64_e64", "V_FMAC_F64_e64"}, nameOf(user)) && any_of(user.explicit_uses(), isWideLiteral))
    return false;
  return stock<&TargetInstrInfo::foldImmediate>(instructions, user, move, constant, registers);
}

} // namespace

bool watchWideFactors(MachineFunction &function, MachineAnalyses &) {
  overrideVirtual<&TargetInstrInfo::foldImmediate, foldImmediate>(*function.getSubtarget().getInstrInfo());
  return false;
}

bool watchOrFolds(MachineFunction &function, MachineAnalyses &) {
  // No later pass of the pipeline sets a delegate, so this one can stay.
  function.setDelegate(&orWatcher);
  return false;
}

bool guardClamps(MachineFunction &function, MachineAnalyses &) {
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block)
      if (instruction.getFlag(MachineInstr::NoFPExcept) && isFalseClamp(instruction)) {
        // The pass folds nothing that may raise an exception.
        instruction.clearFlag(MachineInstr::NoFPExcept);
        changed = true;
      }
  return changed;
}

bool splitWideLiterals(MachineFunction &function, MachineAnalyses &) {
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &move : block)
      if (move.isMoveImmediate() && nameOf(move) == "S_MOV_B64" && move.getOperand(1).isImm() &&
          !fitsScalarMove(move.getOperand(1).getImm())) {
        move.setDesc(instructionsOf(move).get(AmdgpuNames::of(function).opcode("S_MOV_B64_IMM_PSEUDO")));
        changed = true;
      }
  return changed;
}

} // namespace regwave::repairs
