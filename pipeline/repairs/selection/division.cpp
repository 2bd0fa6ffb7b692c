// Expands the divisions and remainders that amdgpu-codegenprepare would get wrong (see narrow_division.h), before it
// sees them. Those of up to 24 bits are still done in float, with a correction in both directions.
#include "pipeline/repairs/selection/narrow_division.h"
#include "pipeline/repairs/selection/passes.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

class Expander {
public:
  Expander(BinaryOperator &division, FunctionAnalysisManager &analyses)
      : division(division), builder(&division),
        query(division.getDataLayout(), &analyses.getResult<DominatorTreeAnalysis>(*division.getFunction()),
              &analyses.getResult<AssumptionAnalysis>(*division.getFunction()), &division),
        isSigned(is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode())),
        wantsQuotient(is_contained({Instruction::SDiv, Instruction::UDiv}, division.getOpcode())) {}

  bool run() {
    Value *numerator = division.getOperand(0), *denominator = division.getOperand(1);
    Value *result = division.getType()->isVectorTy() ? expandLanes() : expandIfFaulty(numerator, denominator);
    if (!result) return false;
    division.replaceAllUsesWith(result);
    division.eraseFromParent();
    return true;
  }

private:
  DivisionOperand describe(Value *value) const {
    return {computeKnownBits(value, query), ComputeNumSignBits(value, query.DL, query.AC, query.CxtI, query.DT)};
  }

  /// Stock leaves these to SelectionDAG, which multiplies or shifts.
  bool hasCheaperForm(Value *denominator) const {
    using namespace PatternMatch;
    if (isa<Constant>(denominator) && denominator->getType()->getIntegerBitWidth() <= 32) return true;
    return match(denominator, m_CombineOr(m_Power2OrZero(), m_Shl(m_Power2(), m_Value())));
  }

  Value *expandIfFaulty(Value *numerator, Value *denominator) {
    if (hasCheaperForm(denominator)) return nullptr;
    const NarrowDivision narrow{isSigned, describe(numerator), describe(denominator)};
    const bool isCutShort = wantsQuotient && narrow.quotientMayNeedAnotherBit();
    if (narrow.mayOvershoot() || (isCutShort && narrow.bits() <= NarrowDivision::FloatBits))
      return divideInFloat(numerator, denominator, narrow);
    if (isCutShort && narrow.bits() == 32) return divideMagnitudes(numerator, denominator);
    return nullptr;
  }

  /// Stock takes each lane by itself, too.
  Value *expandLanes() {
    const unsigned count = cast<FixedVectorType>(division.getType())->getNumElements();
    Instruction *last = division.getPrevNode();
    Value *result = PoisonValue::get(division.getType());
    bool isFaulty = false;
    for (unsigned lane = 0; lane < count; ++lane) {
      Value *numerator = builder.CreateExtractElement(division.getOperand(0), lane);
      Value *denominator = builder.CreateExtractElement(division.getOperand(1), lane);
      Value *element = expandIfFaulty(numerator, denominator);
      isFaulty |= element != nullptr;
      if (!element) element = builder.CreateBinOp(division.getOpcode(), numerator, denominator);
      result = builder.CreateInsertElement(result, element, lane);
    }
    if (isFaulty) return result;
    while (division.getPrevNode() != last) division.getPrevNode()->eraseFromParent();
    return nullptr;
  }

  Value *divideInFloat(Value *wideNumerator, Value *wideDenominator, const NarrowDivision &narrow) {
    Type *integer = builder.getInt32Ty(), *real = builder.getFloatTy();
    Value *numerator = builder.CreateIntCast(wideNumerator, integer, isSigned);
    Value *denominator = builder.CreateIntCast(wideDenominator, integer, isSigned);
    const auto toReal = isSigned ? Instruction::SIToFP : Instruction::UIToFP;
    Value *n = builder.CreateCast(toReal, numerator, real), *d = builder.CreateCast(toReal, denominator, real);
    Value *estimate = builder.CreateUnaryIntrinsic(
        Intrinsic::trunc, builder.CreateFMul(n, builder.CreateUnaryIntrinsic(Intrinsic::amdgcn_rcp, d)));
    Value *rest = builder.CreateFMA(builder.CreateFNeg(estimate), d, n);

    // The estimate is off by one at most. That rests on v_rcp_f32 being exact for 1 and 2.
    Value *outward = builder.getInt32(1);
    if (isSigned) outward = builder.CreateOr(builder.CreateAShr(builder.CreateXor(numerator, denominator), 31), 1);
    const auto magnitude = [&](Value *value) { return builder.CreateUnaryIntrinsic(Intrinsic::fabs, value); };
    Value *correction =
        builder.CreateSelect(builder.CreateFCmpOGE(magnitude(rest), magnitude(d)), outward, builder.getInt32(0));
    if (narrow.mayOvershoot()) {
      Value *isOver = builder.CreateFCmpOLT(isSigned ? builder.CreateFMul(rest, n) : rest, ConstantFP::getZero(real));
      correction = builder.CreateSelect(isOver, builder.CreateNeg(outward), correction);
    }
    Value *result = builder.CreateAdd(
        builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, estimate, integer), correction);
    if (!wantsQuotient) result = builder.CreateSub(numerator, builder.CreateMul(result, denominator));

    // Later passes choose 24-bit multiplies from what they can see of the range.
    Type *fitting = builder.getIntNTy(narrow.bits() + (isSigned && wantsQuotient));
    return builder.CreateIntCast(builder.CreateTrunc(result, fitting), wideNumerator->getType(), isSigned);
  }

  /// A 64-bit quotient of signed 32-bit operands.
  Value *divideMagnitudes(Value *numerator, Value *denominator) {
    const auto magnitude = [&](Value *value) {
      return builder.CreateBinaryIntrinsic(Intrinsic::abs, builder.CreateTrunc(value, builder.getInt32Ty()),
                                           /*is INT_MIN poison*/ builder.getFalse());
    };
    Value *dividend = magnitude(numerator);
    Value *quotient = builder.CreateZExt(builder.CreateUDiv(dividend, magnitude(denominator)), numerator->getType());
    Value *sign = builder.CreateAShr(builder.CreateXor(numerator, denominator), 31);
    return builder.CreateSub(builder.CreateXor(quotient, sign), sign);
  }

  BinaryOperator &division;
  IRBuilder<> builder;
  const SimplifyQuery query;
  const bool isSigned, wantsQuotient;
};

bool expandOnce(Function &function, FunctionAnalysisManager &analyses) {
  bool changed = false;
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (instruction.isIntDivRem() && instruction.getType()->getScalarSizeInBits() <= 64)
      changed |= Expander(cast<BinaryOperator>(instruction), analyses).run();
  return changed;
}

} // namespace

bool expandNarrowDivisions(Function &function, const TargetMachine &, FunctionAnalysisManager &analyses) {
  // An expansion shows the range of its result, which can make another division narrow.
  bool changed = false;
  while (expandOnce(function, analyses)) changed = true;
  return changed;
}

} // namespace regwave::repairs
