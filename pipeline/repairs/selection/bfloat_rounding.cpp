// A result in bfloat is first rounded to float. If that lands it halfway between two bfloats, the second rounding
// breaks a tie that was not there:
//
//   sitofp i32 0x01010001 to bfloat    ; gives 0x01000000, not 0x01020000
//
// So it is with a multiply-add. Both now go through a wider number whose last bit shows that something was dropped,
// and which therefore is no tie.
#include "pipeline/repairs/selection/passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

Value *convertToDouble(Instruction &conversion, IRBuilder<> &builder) {
  constexpr unsigned FloatBits = 24, DoubleBits = 53;
  Value *integer = conversion.getOperand(0);
  Type *type = integer->getType();
  const DataLayout &layout = conversion.getDataLayout();
  const bool isSigned = isa<SIToFPInst>(conversion);
  const unsigned bits = isSigned ? ComputeMaxSignificantBits(integer, layout) - 1
                                 : computeKnownBits(integer, layout).countMaxActiveBits();
  if (bits <= FloatBits || bits > 64) return nullptr;
  if (bits > DoubleBits) {
    // In a number too large for a double, the low bits count only for not being 0.
    constexpr uint64_t Low = (1 << (64 - DoubleBits)) - 1;
    Value *sticky = builder.CreateAdd(builder.CreateAnd(integer, Low), ConstantInt::get(type, Low));
    Value *folded =
        builder.CreateAnd(builder.CreateOr(integer, sticky), builder.CreateNot(ConstantInt::get(type, Low)));
    Value *magnitude = isSigned ? builder.CreateBinaryIntrinsic(Intrinsic::abs, integer, builder.getFalse()) : integer;
    integer = builder.CreateSelect(builder.CreateIsNull(builder.CreateLShr(magnitude, DoubleBits)), integer, folded);
  }
  return builder.CreateCast(cast<CastInst>(conversion).getOpcode(), integer,
                            type->getWithNewType(builder.getDoubleTy()));
}

Value *multiplyAddInFloat(Instruction &call, IRBuilder<> &builder) {
  Type *real = call.getType()->getWithNewType(builder.getFloatTy()),
       *integer = real->getWithNewType(builder.getInt32Ty());
  Value *left = builder.CreateFPExt(call.getOperand(0), real), *right = builder.CreateFPExt(call.getOperand(1), real);
  Value *product = builder.CreateFMul(left, right), *addend = builder.CreateFPExt(call.getOperand(2), real);
  // Wherever a tie can arise the product is exact, and Knuth's two-sum gives the error of the sum.
  Value *sum = builder.CreateFMA(left, right, addend), *addendPart = builder.CreateFSub(sum, product);
  Value *productError = builder.CreateFSub(product, builder.CreateFSub(sum, addendPart));
  Value *error = builder.CreateFAdd(productError, builder.CreateFSub(addend, addendPart));
  // An inexact sum becomes the odd one of the two floats around the true one.
  Value *bits = builder.CreateBitCast(sum, integer);
  Value *towardZero = builder.CreateAShr(builder.CreateXor(bits, builder.CreateBitCast(error, integer)), 31);
  Value *odd = builder.CreateBitCast(builder.CreateOr(builder.CreateAdd(bits, towardZero), 1), real);
  return builder.CreateSelect(builder.CreateFCmpONE(error, ConstantFP::getZero(real)), odd, sum);
}

} // namespace

bool roundBfloatsOnce(Function &function, const TargetMachine &, FunctionAnalysisManager &) {
  bool changed = false;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.getType()->getScalarType()->isBFloatTy()) continue;
    IRBuilder<> builder(&instruction);
    Value *wide = nullptr;
    if (isa<SIToFPInst, UIToFPInst>(instruction)) wide = convertToDouble(instruction, builder);
    if (const auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::fma && !call->hasApproxFunc())
      wide = multiplyAddInFloat(instruction, builder);
    if (!wide) continue;
    instruction.replaceAllUsesWith(builder.CreateFPTrunc(wide, instruction.getType()));
    instruction.eraseFromParent();
    changed = true;
  }
  return changed;
}

} // namespace regwave::repairs
