// SelectionDAG is built with a minimum or maximum for a select that looks like one, even if it may choose between the
// two zeros. The instructions take -0 for the lesser, where the comparison takes them for equal:
//
//   x < 0.0f ? x : 0.0f    // gives -0 for x = -0
//
// A freeze of the condition hides the shape, and leaves no code of its own.
#include "pipeline/repairs/selection/passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownFPClass.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

bool takesTheWrongZero(SelectInst &select) {
  const auto *comparison = dyn_cast<FCmpInst>(select.getCondition());
  if (!comparison || !select.getType()->isFPOrFPVectorTy() || select.hasNoSignedZeros()) return false;
  Value *left = nullptr, *right = nullptr;
  const SelectPatternResult pattern = matchSelectPattern(&select, left, right);
  if (!is_contained({SPF_FMINNUM, SPF_FMAXNUM}, pattern.Flavor) || pattern.NaNBehavior == SPNB_RETURNS_NAN)
    return false;

  Value *chosen = select.getTrueValue(), *other = select.getFalseValue();
  if (!(comparison->getPredicate() & FCmpInst::FCMP_OEQ)) std::swap(chosen, other);
  const auto mayBe = [&](Value *value, FPClassTest zero) {
    return !computeKnownFPClass(value, select.getDataLayout(), zero).isKnownNever(zero);
  };
  const FPClassTest preferred = pattern.Flavor == SPF_FMINNUM ? fcNegZero : fcPosZero;
  return mayBe(other, preferred) && mayBe(chosen, fcZero & ~preferred);
}

} // namespace

bool keepSelectsOfZeros(Function &function, const TargetMachine &, FunctionAnalysisManager &) {
  bool changed = false;
  for (Instruction &instruction : instructions(function)) {
    auto *select = dyn_cast<SelectInst>(&instruction);
    if (!select || !takesTheWrongZero(*select)) continue;
    select->setCondition(new FreezeInst(select->getCondition(), "", select->getIterator()));
    changed = true;
  }
  return changed;
}

} // namespace regwave::repairs
