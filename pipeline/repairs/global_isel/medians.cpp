// GlobalISel's combiners make four wrong uses of the instructions that take the median of three values.
//
// 1. They negate a median by negating its operands. But with a NaN among them it is the least of the others, so
//
//      -fmed3(NaN, 1, 2) = -1          fmed3(NaN, -1, -2) = -2
//
//    The fold is not made where the median has another user that takes no negated operand. So a median that may see a
//    NaN gets such a user for as long as the combiners run.
//
// 2. They take a minimum and a maximum of 64 bits for a clamp to 16 bits, even if the bounds are the wrong way round:
//
//      trunc(smin(smax(x, 100), 5))    ; is 5, and becomes med3(5, x, 100)
//
//    That expression is replaced by its value.
//
// 3. They make a median of min(max(x, 0), 1), and crash on it if they cannot tell that x is no signalling NaN. Such an
//    x is made quiet first, and they then use the clamp modifier instead.
//
// 4. They make a median of min(max(x, K), 0), which can give the wrong zero. That bound is hidden from them.
#include "pipeline/repairs/global_isel/generic.h"
#include "pipeline/repairs/global_isel/passes.h"

#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

constexpr const char *Holder = "; regwave.hold.median";

/// Null unless the instruction is such a clamp.
const APInt *valueOfInvertedClamp(Instruction &instruction) {
  using namespace PatternMatch;
  const APInt *low = nullptr, *high = nullptr;
  if (match(&instruction, m_c_SMin(m_c_SMax(m_Value(), m_APInt(low)), m_APInt(high))) && low->sgt(*high)) return high;
  if (match(&instruction, m_c_SMax(m_c_SMin(m_Value(), m_APInt(high)), m_APInt(low))) && low->sgt(*high)) return low;
  return nullptr;
}

/// The other operand, if the instruction has this opcode and this constant.
MachineOperand *operandBeside(MachineInstr &instruction, unsigned opcode, double constant) {
  if (instruction.getOpcode() != opcode) return nullptr;
  for (const unsigned index : {1, 2}) {
    const auto found =
        getFConstantVRegValWithLookThrough(instruction.getOperand(index).getReg(), instruction.getMF()->getRegInfo());
    if (found && found->Value.isExactlyValue(constant)) return &instruction.getOperand(3 - index);
  }
  return nullptr;
}

/// The x of min(max(x, 0), 1), unless it is known to be quiet.
MachineOperand *clampedValueOf(MachineInstr &minimum) {
  const MachineOperand *maximum = operandBeside(minimum, TargetOpcode::G_FMINNUM_IEEE, 1);
  if (!maximum) return nullptr;
  const MachineRegisterInfo &values = minimum.getMF()->getRegInfo();
  MachineOperand *value = operandBeside(*values.getVRegDef(maximum->getReg()), TargetOpcode::G_FMAXNUM_IEEE, 0);
  if (!value || values.getType(value->getReg()).getSizeInBits() > 32) return nullptr;
  return isKnownNeverSNaN(getSrcRegIgnoringCopies(value->getReg(), values), values) ? nullptr : value;
}

/// The zero of min(x, 0), unless the sign of a zero does not matter.
MachineOperand *zeroBoundOf(MachineInstr &minimum) {
  const MachineOperand *value = operandBeside(minimum, TargetOpcode::G_FMINNUM_IEEE, 0);
  if (!value) value = operandBeside(minimum, TargetOpcode::G_FMINNUM_IEEE, -0.0);
  return value && !minimum.getFlag(MachineInstr::FmNsz) ? &minimum.getOperand(3 - value->getOperandNo()) : nullptr;
}

} // namespace

bool holdMedians(MachineFunction &function, MachineAnalyses &) {
  const auto medians = instructionsWhere(function, [](const MachineInstr &instruction) {
    return isIntrinsic(instruction, Intrinsic::amdgcn_fmed3) && !instruction.getFlag(MachineInstr::FmNoNans);
  });
  for (MachineInstr *median : medians)
    BuildMI(*median->getParent(), std::next(median->getIterator()), median->getDebugLoc(),
            function.getSubtarget().getInstrInfo()->get(TargetOpcode::INLINEASM))
        .addExternalSymbol(Holder)
        .addImm(InlineAsm::Extra_HasSideEffects)
        .addReg(median->getOperand(0).getReg(), RegState::Implicit);
  return !medians.empty();
}

bool releaseMedians(MachineFunction &function, MachineAnalyses &) {
  const auto holders = instructionsWhere(function, [](const MachineInstr &instruction) {
    return instruction.isInlineAsm() &&
           instruction.getOperand(InlineAsm::MIOp_AsmString).getSymbolName() == StringRef(Holder);
  });
  for (MachineInstr *holder : holders) holder->eraseFromParent();
  return !holders.empty();
}

bool quietClampedValues(MachineFunction &function, MachineAnalyses &) {
  MachineRegisterInfo &values = function.getRegInfo();
  bool changed = false;
  for (MachineInstr *minimum : instructionsWhere(function, clampedValueOf))
    if (MachineOperand *value = clampedValueOf(*minimum)) {
      const Register quiet = values.cloneVirtualRegister(value->getReg());
      MachineIRBuilder(*value->getParent()).buildFCanonicalize(quiet, value->getReg());
      value->setReg(quiet);
      changed = true;
    }
  return changed;
}

bool hideZeroBounds(MachineFunction &function, MachineAnalyses &) {
  const auto minima = instructionsWhere(function, zeroBoundOf);
  for (MachineInstr *minimum : minima) {
    MachineOperand &bound = *zeroBoundOf(*minimum);
    const Register hidden = function.getRegInfo().cloneVirtualRegister(bound.getReg());
    MachineIRBuilder(*minimum).buildFreeze(hidden, bound.getReg());
    bound.setReg(hidden);
  }
  return !minima.empty();
}

bool foldInvertedClamps(Function &function, const TargetMachine &target, FunctionAnalysisManager &) {
  if (!target.Options.EnableGlobalISel) return false;
  bool changed = false;
  for (Instruction &instruction : instructions(function))
    if (const APInt *value = instruction.getType()->isIntegerTy(64) ? valueOfInvertedClamp(instruction) : nullptr) {
      instruction.replaceAllUsesWith(ConstantInt::get(instruction.getType(), *value));
      changed = true;
    }
  return changed;
}

} // namespace regwave::repairs
