// InstCombine folds some of the GPU's intrinsics to what their instructions would not give:
//
//   fmed3(x, y, -inf)       // becomes minnum(x, y), but a NaN makes the instruction take the least of all three
//   fmul.legacy(x, -2.0)    // becomes x * -2.0, but the instruction gives +0 for a zero
//   rcp(0x1p127f)           // becomes 0x1p-127f, but the instruction flushes denormals in every mode
//
// The first two are left to the instruction, and the third is folded as the instruction would.
#include "pipeline/repairs/ir/target_info.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/KnownFPClass.h"
#include "llvm/Transforms/InstCombine/InstCombiner.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace regwave::repairs {
namespace {

/// How many of the call's first `count` operands may be in one of these classes.
size_t countPossible(FPClassTest classes, IntrinsicInst &call, unsigned count, InstCombiner &combiner) {
  const SimplifyQuery query = combiner.getSimplifyQuery().getWithInstruction(&call);
  return count_if(seq(count), [&](unsigned position) {
    return !computeKnownFPClass(call.getArgOperand(position), call.getFastMathFlags(), classes, query)
                .isKnownNever(classes);
  });
}

bool isMedianFoldedWrongly(IntrinsicInst &call, InstCombiner &combiner) {
  auto has = [&](FPClassTest classes) {
    return any_of(call.args(), [&](Value *operand) {
      return isa<ConstantFP>(operand) && (cast<ConstantFP>(operand)->getValue().classify() & classes);
    });
  };
  // Outside IEEE mode, a NaN in the last place is taken for +inf.
  if (match(call.getArgOperand(2), m_NaN()) &&
      call.getFunction()->getFnAttribute("amdgpu-ieee").getValueAsString() == "false")
    return true;
  if (has(fcInf)) return countPossible(fcNan, call, 3, combiner) >= (has(fcNegInf) ? 1U : 2U);
  // The fold does not order the zeros.
  return all_of(call.args(), IsaPred<ConstantFP>) && has(fcNegZero) && has(fcPosZero);
}

bool isLegacyProductFoldedWrongly(IntrinsicInst &call, InstCombiner &combiner) {
  return !call.hasNoSignedZeros() && !match(call.getArgOperand(0), m_AnyZeroFP()) &&
         !match(call.getArgOperand(1), m_AnyZeroFP()) && countPossible(fcZero | fcSubnormal, call, 2, combiner) > 0;
}

/// Null unless the operand is a constant that is denormal, or has a denormal reciprocal.
Constant *flushedReciprocal(IntrinsicInst &call) {
  const auto *operand = dyn_cast<ConstantFP>(call.getArgOperand(0));
  if (!operand || !call.getType()->isFloatTy() || call.isStrictFP()) return nullptr;
  if (operand->getValue().isDenormal()) return ConstantFP::getInfinity(call.getType(), operand->isNegative());
  return (APFloat(1.0F) / operand->getValue()).isDenormal() ? ConstantFP::getZero(call.getType(), operand->isNegative())
                                                            : nullptr;
}

/// rcp(sqrt(x)) becomes rsq(x) with the flags of both, but a finite root can have an infinite reciprocal.
void dropPromiseOfRoot(IntrinsicInst &reciprocal) {
  Value *root = reciprocal.getArgOperand(0);
  if (reciprocal.hasAllowContract() && !reciprocal.hasNoInfs() &&
      match(root, m_CombineOr(m_Sqrt(m_Value()), m_Intrinsic<Intrinsic::amdgcn_sqrt>())))
    cast<Instruction>(root)->setHasNoInfs(false);
}

} // namespace

std::optional<Instruction *> foldIntrinsic(const TargetInfo &self, InstCombiner &combiner, IntrinsicInst &call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::amdgcn_fmed3:
    if (isMedianFoldedWrongly(call, combiner)) return std::nullopt;
    break;
  case Intrinsic::amdgcn_fmul_legacy:
  case Intrinsic::amdgcn_fma_legacy:
    if (isLegacyProductFoldedWrongly(call, combiner)) return std::nullopt;
    break;
  case Intrinsic::amdgcn_rcp:
    if (Constant *result = flushedReciprocal(call)) return combiner.replaceInstUsesWith(call, result);
    dropPromiseOfRoot(call);
    break;
  default: break;
  }
  return stock<&TargetInfo::instCombineIntrinsic>(self, combiner, call);
}

} // namespace regwave::repairs
