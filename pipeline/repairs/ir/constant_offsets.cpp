// SeparateConstOffsetFromGEP moves a constant out of an index and into the instruction's offset. It also does so where
// the sum wraps before it is extended:
//
//   middle[(signed char)(x + 3)]    // becomes (middle + 3)[(signed char)x], which for x = 126 is 256 elements off
//
// It takes the index of an inbounds address for positive, trusts a sum's flags beyond a truncation, and negates a
// constant before extending it. This follows the pass's own search, and hides the indices where that takes such a step.
#include "pipeline/repairs/ir/hidden.h"
#include "pipeline/repairs/ir/passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// What lies between an address and a term of its index.
struct Path {
  bool signExtends = false, zeroExtends = false;
  bool truncates = false; ///< Beneath an extension.
  bool negates = false;   ///< Likewise.
  bool isOutermost = true;
  bool isWrong = false;

  bool extends() const { return signExtends || zeroExtends; }
};

struct Search {
  const GetElementPtrInst &address;
  const Value &index;

  bool reachesConstantWrongly(const Value *term, Path path) const {
    if (const auto *constant = dyn_cast<ConstantInt>(term))
      return !constant->isZero() && (path.isWrong || (path.negates && constant->isMinValue(/*IsSigned=*/true)));
    if (const auto *sum = dyn_cast<BinaryOperator>(term)) return searchSum(*sum, path);
    if (isa<TruncInst>(term))
      path.truncates |= path.extends();
    else if (isa<SExtInst>(term))
      path.signExtends = true;
    else if (isa<ZExtInst>(term))
      path.signExtends = path.isOutermost = false, path.zeroExtends = true;
    else
      return false;
    return reachesConstantWrongly(cast<CastInst>(term)->getOperand(0), path);
  }

  bool searchSum(const BinaryOperator &sum, Path path) const {
    const bool subtracts = sum.getOpcode() == Instruction::Sub;
    if (subtracts || sum.getOpcode() == Instruction::Add) {
      if (path.zeroExtends && (!sum.hasNoUnsignedWrap() || (subtracts && !path.signExtends))) return false;
      if (path.signExtends && !sum.hasNoSignedWrap()) {
        if (subtracts || !path.isOutermost || !address.isInBounds() || !addsPositiveConstant(sum)) return false;
        path.isWrong |= mayWrap(sum);
      }
      path.isWrong |= path.truncates;
    } else if (const auto *bits = dyn_cast<PossiblyDisjointInst>(&sum); !bits || !bits->isDisjoint()) {
      return false;
    }
    path.isOutermost = false;
    if (reachesConstantWrongly(sum.getOperand(0), path)) return true;
    path.negates |= subtracts && path.extends();
    path.isWrong |= subtracts && path.zeroExtends;
    return reachesConstantWrongly(sum.getOperand(1), path);
  }

  static bool addsPositiveConstant(const BinaryOperator &sum) {
    return any_of(sum.operand_values(), [](const Value *operand) {
      return isa<ConstantInt>(operand) && !cast<ConstantInt>(operand)->isNegative();
    });
  }

  /// Such a sum can only wrap to a negative index, which no address at the start of a variable has.
  bool mayWrap(const BinaryOperator &sum) const {
    if (isa<AllocaInst, GlobalVariable>(address.getPointerOperand()->stripPointerCasts()) &&
        all_of(address.indices(), [&](const Value *each) {
          return each == &index || (isa<Constant>(each) && cast<Constant>(each)->isNullValue());
        }))
      return false;
    const SimplifyQuery query(address.getDataLayout(), &address);
    return !isKnownNonNegative(&sum, query) &&
           computeOverflowForSignedAdd(cast<AddOperator>(&sum), query) != OverflowResult::NeverOverflows;
  }
};

} // namespace

bool hideWrappingOffsets(Function &function, const TargetMachine &, FunctionAnalysisManager &) {
  bool changed = false;
  for (Instruction &instruction : instructions(function)) {
    auto *address = dyn_cast<GetElementPtrInst>(&instruction);
    if (!address || address->getType()->isVectorTy()) continue;
    const unsigned bits = function.getDataLayout().getIndexTypeSizeInBits(address->getType());
    for (Use &index : address->indices()) {
      const Path path{.signExtends = index->getType()->getScalarSizeInBits() < bits};
      if (!Search{*address, *index}.reachesConstantWrongly(index, path)) continue;
      hide(index);
      changed = true;
    }
  }
  return changed;
}

} // namespace regwave::repairs
