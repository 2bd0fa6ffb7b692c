// AMDGPUCodeGenPrepare replaces two expressions by an instruction that differs from them at infinity:
//
//   isnan(x) ? x : fminf(x - floorf(x), 0x1.fffffep-1f)    // becomes v_fract, which gives NaN for an infinite x
//   1 / sqrt(x)                                            // becomes v_rsq, with the flags of both
//
// The first is restated as a sum, which the pass does not know. In the second, the root loses its promise to be finite,
// which says nothing about the quotient.
#include "pipeline/repairs/ir/passes.h"

#include "llvm/Analysis/FloatingPointPredicateUtils.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace regwave::repairs {
namespace {

/// The classes of `x` for which the condition holds, if it depends on nothing else.
std::optional<FPClassTest> classesTested(Value *condition, Value *x) {
  uint64_t mask = 0;
  if (match(condition, m_Intrinsic<Intrinsic::is_fpclass>(m_Specific(x), m_ConstantInt(mask))))
    return FPClassTest(mask);
  auto *comparison = dyn_cast<FCmpInst>(condition);
  if (!comparison) return std::nullopt;
  const auto [tested, classes] = fcmpToClassTest(comparison->getPredicate(), *comparison->getFunction(),
                                                 comparison->getOperand(0), comparison->getOperand(1));
  return tested == x ? std::optional(classes) : std::nullopt;
}

/// Libraries go on to select 0 for an infinity.
bool isUnusedAtInfinity(Value &result, Value *x) {
  return all_of(result.uses(), [&](Use &use) {
    auto *choice = dyn_cast<SelectInst>(use.getUser());
    if (!choice) return false;
    const auto classes = classesTested(choice->getCondition(), x);
    const bool isTrueArm = use.getOperandNo() == 1;
    return (classes && (*classes & fcInf) == (isTrueArm ? fcNone : fcInf)) || isUnusedAtInfinity(*choice, x);
  });
}

bool guardFraction(Instruction &minimum) {
  Value *x = nullptr;
  Instruction *difference = nullptr;
  const APFloat *limit = nullptr;
  if (!match(&minimum, m_CombineOr(m_Intrinsic<Intrinsic::minnum>(), m_Intrinsic<Intrinsic::minimumnum>())) ||
      !match(minimum.getOperand(0), m_Instruction(difference)) ||
      !match(minimum.getOperand(1), m_APFloatAllowPoison(limit)) ||
      !match(difference, m_FSub(m_Value(x), m_Intrinsic<Intrinsic::floor>(m_Deferred(x)))))
    return false;
  APFloat next = *limit;
  next.next(/*nextDown=*/false);
  if (!next.isExactlyValue(1) || minimum.hasNoNaNs() || difference->hasNoNaNs() || difference->hasNoInfs())
    return false;
  if (isKnownNeverInfinity(x, SimplifyQuery(minimum.getDataLayout(), &minimum)) || isUnusedAtInfinity(minimum, x))
    return false;
  IRBuilder<> builder(difference);
  difference->replaceAllUsesWith(builder.CreateFAddFMF(x, builder.CreateFNeg(difference->getOperand(1)), difference));
  difference->eraseFromParent();
  return true;
}

bool guardReciprocalRoot(Instruction &quotient) {
  if (!match(&quotient, m_FDiv(m_Value(), m_Sqrt(m_Value()))) || !quotient.hasAllowContract() || quotient.hasNoInfs())
    return false;
  auto &root = *cast<Instruction>(quotient.getOperand(1));
  if (!root.hasNoInfs()) return false;
  root.setHasNoInfs(false);
  return true;
}

} // namespace

bool guardFloatPatterns(Function &function, const TargetMachine &, FunctionAnalysisManager &) {
  bool changed = false;
  for (Instruction &instruction : instructions(function))
    changed |= guardFraction(instruction) || guardReciprocalRoot(instruction);
  return changed;
}

} // namespace regwave::repairs
