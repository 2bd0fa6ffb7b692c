// Two passes work out the distance between two addresses from their indices before those are extended:
//
//   a = p[(signed char)x];
//   b = p[(signed char)(x + 1)];    // is taken for the element after a, also for x = 127
//
// StraightLineStrengthReduce then computes the second address from the first. LoadStoreVectorizer merges the accesses.
// It tries to rule out a wrap, but errs for a negative distance, scales the distance in the narrow type, and overlooks
// that ((int *)p)[i] and ((long *)p)[i] differ in stride.
//
// This compares the same pairs as each pass will, and hides an index unless the distance is proven in the wide type.
#include "pipeline/repairs/ir/hidden.h"
#include "pipeline/repairs/ir/passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

constexpr unsigned WideBits = 64, MaxDepth = 8;

struct Index {
  Use *use;
  Value *narrow;
  bool isSigned;
  uint64_t stride;

  GetElementPtrInst &address() const { return *cast<GetElementPtrInst>(use->getUser()); }
};

/// An index that is narrower than its pointer counts as sign-extended.
std::optional<Index> narrowIndex(GetElementPtrInst &address, unsigned position) {
  const DataLayout &layout = address.getDataLayout();
  const auto type = std::next(gep_type_begin(address), position);
  if (address.getType()->isVectorTy() || type.isStruct()) return std::nullopt;
  Use &use = address.getOperandUse(position + 1);
  Value *narrow = isa<SExtInst, ZExtInst>(use) ? cast<CastInst>(use)->getOperand(0) : use.get();
  if (isa<Constant>(narrow) ||
      narrow->getType()->getIntegerBitWidth() >= layout.getIndexTypeSizeInBits(address.getType()))
    return std::nullopt;
  return Index{&use, narrow, !isa<ZExtInst>(use), type.getSequentialElementStride(layout).getFixedValue()};
}

bool isMarkedNotToWrap(const Value *value, bool isSigned) {
  if (const auto *bits = dyn_cast<PossiblyDisjointInst>(value)) return bits->isDisjoint();
  const auto *operation = dyn_cast<OverflowingBinaryOperator>(value);
  return operation && (isSigned ? operation->hasNoSignedWrap() : operation->hasNoUnsignedWrap());
}

class Distances {
public:
  Distances(Function &function, FunctionAnalysisManager &analyses)
      : evolution(analyses.getResult<ScalarEvolutionAnalysis>(function)),
        wide(Type::getIntNTy(function.getContext(), WideBits)) {}

  const SCEV *narrow(const Index &from, const Index &to) {
    return evolution.getMinusSCEV(evolution.getSCEV(to.narrow), evolution.getSCEV(from.narrow));
  }

  /// Whether the extended indices differ by the signed `distance`.
  bool differBy(const Index &from, const Index &to, Value *distance) {
    if (evolution.getMinusSCEV(extended(to.narrow, to.isSigned), extended(from.narrow, from.isSigned)) ==
        extended(distance, /*isSigned=*/true))
      return true;
    const ConstantRange steps = evolution.getSignedRange(evolution.getSCEV(distance)).signExtend(WideBits);
    const ConstantRange all = extend(ConstantRange::getFull(to.narrow->getType()->getIntegerBitWidth()), to.isSigned);
    return all.contains(rangeOf(from).add(steps)) || all.contains(rangeOf(to).sub(steps));
  }

  ScalarEvolution &evolution;

private:
  static ConstantRange extend(const ConstantRange &range, bool isSigned) {
    return isSigned ? range.signExtend(WideBits) : range.zeroExtend(WideBits);
  }

  ConstantRange rangeOf(const Index &index) {
    const SCEV *value = evolution.getSCEV(index.narrow);
    const KnownBits bits = computeKnownBits(index.narrow, index.address().getDataLayout());
    return extend(index.isSigned ? evolution.getSignedRange(value) : evolution.getUnsignedRange(value), index.isSigned)
        .intersectWith(extend(ConstantRange::fromKnownBits(bits, index.isSigned), index.isSigned));
  }

  /// ScalarEvolution itself drops the flags of an instruction that runs under a condition.
  const SCEV *extended(Value *value, bool isSigned, unsigned depth = 0) {
    auto *operation = dyn_cast<BinaryOperator>(value);
    if (operation && depth < MaxDepth && isMarkedNotToWrap(operation, isSigned)) {
      auto operand = [&](unsigned position) { return extended(operation->getOperand(position), isSigned, depth + 1); };
      switch (operation->getOpcode()) {
      case Instruction::Add:
      case Instruction::Or: return evolution.getAddExpr(operand(0), operand(1));
      case Instruction::Sub: return evolution.getMinusSCEV(operand(0), operand(1));
      case Instruction::Mul: return evolution.getMulExpr(operand(0), operand(1));
      default:
        if (const auto *shift = dyn_cast<ConstantInt>(operation->getOperand(1)))
          return evolution.getMulExpr(operand(0), evolution.getPowerOfTwo(wide, shift->getLimitedValue(WideBits - 1)));
      }
    }
    const SCEV *expression = evolution.getSCEV(value);
    return isSigned ? evolution.getSignExtendExpr(expression, wide) : evolution.getZeroExtendExpr(expression, wide);
  }

  Type *wide;
};

using Group = SmallVector<Index, 2>;

/// Hides enough indices of each group that no two of the rest are misjudged.
template <class Groups> bool hideMisjudged(Groups &groups, function_ref<bool(Index, Index)> isMisjudged) {
  SetVector<Use *> hidden;
  for (const Group &group : make_second_range(groups)) {
    Group kept;
    for (const Index &index : group) {
      if (any_of(kept, [&](const Index &other) { return isMisjudged(other, index); }))
        hidden.insert(index.use);
      else
        kept.push_back(index);
    }
  }
  for (Use *use : hidden) hide(*use);
  return !hidden.empty();
}

/// The address without one of its indices.
const SCEV *baseOf(const Index &index, ScalarEvolution &evolution) {
  SmallVector<const SCEV *> indices;
  for (Use &each : index.address().indices())
    indices.push_back(&each == index.use ? evolution.getZero(each->getType()) : evolution.getSCEV(each));
  return evolution.getGEPExpr(cast<GEPOperator>(&index.address()), indices);
}

/// The vectoriser looks through constant offsets and selects.
void addVariableAddresses(Value *pointer, SmallSetVector<GetElementPtrInst *, 8> &addresses, unsigned depth = 0) {
  auto *address = dyn_cast<GetElementPtrInst>(pointer);
  if (address && !address->hasAllConstantIndices()) {
    addresses.insert(address);
  } else if (depth < MaxDepth && (address || isa<SelectInst, AddrSpaceCastInst>(pointer))) {
    for (Value *operand : cast<User>(pointer)->operand_values())
      if (operand->getType()->isPointerTy()) addVariableAddresses(operand, addresses, depth + 1);
  }
}

bool isMisjudgedByVectorizer(const Index &from, const Index &to, Distances &distances) {
  const ConstantRange range = distances.evolution.getSignedRange(distances.narrow(from, to));
  const APInt *distance = range.getSingleElement();
  if (!distance) return false;
  if (from.address().getSourceElementType() != to.address().getSourceElementType() &&
      (from.stride != to.stride || from.address().getNumIndices() > 1))
    return true;
  if (!(distance->sext(WideBits).abs() * to.stride).isSignedIntN(distance->getBitWidth())) return true;
  // Without a flag to go by, it asks for known bits, and rightly.
  return (isMarkedNotToWrap(from.narrow, to.isSigned) || isMarkedNotToWrap(to.narrow, to.isSigned)) &&
         !distances.differBy(from, to, ConstantInt::get(to.narrow->getType(), *distance));
}

} // namespace

bool hideUnrelatedStrides(Function &function, const TargetMachine &, FunctionAnalysisManager &analyses) {
  Group all;
  for (Instruction &instruction : instructions(function))
    if (auto *address = dyn_cast<GetElementPtrInst>(&instruction))
      for (const unsigned position : seq(address->getNumIndices()))
        if (const auto index = narrowIndex(*address, position); index && index->isSigned) all.push_back(*index);
  if (all.size() < 2) return false;

  Distances distances(function, analyses);
  MapVector<std::tuple<const SCEV *, uint64_t, Type *>, Group> groups;
  SmallPtrSet<Type *, 2> types;
  for (const Index &index : all) {
    Group &group = groups[{baseOf(index, distances.evolution), index.stride, index.narrow->getType()}];
    if (!group.empty()) types.insert(index.narrow->getType());
    group.push_back(index);
  }
  // The pass also takes a distance that is not constant, if the function happens to compute it.
  DenseMap<const SCEV *, Value *> computed;
  for (Instruction &instruction : instructions(function))
    if (types.contains(instruction.getType()))
      computed.try_emplace(distances.evolution.getSCEV(&instruction), &instruction);
  auto isMisjudged = [&](Index from, Index to) {
    const SCEV *distance = distances.narrow(from, to);
    Value *value = computed.lookup(distance);
    if (const auto *constant = dyn_cast<SCEVConstant>(distance)) value = constant->getValue();
    if (const auto *unknown = dyn_cast<SCEVUnknown>(distance)) value = unknown->getValue();
    return value && !distance->isZero() && !distances.differBy(from, to, value);
  };
  return hideMisjudged(groups, [&](Index a, Index b) { return isMisjudged(a, b) || isMisjudged(b, a); });
}

bool hideUnrelatedAccesses(Function &function, const TargetMachine &, FunctionAnalysisManager &analyses) {
  MapVector<std::pair<BasicBlock *, unsigned>, SmallSetVector<GetElementPtrInst *, 8>> accessed;
  for (Instruction &access : instructions(function))
    if (Value *pointer = getLoadStorePointerOperand(&access))
      addVariableAddresses(pointer, accessed[{access.getParent(), access.getOpcode()}]);

  MapVector<std::tuple<const void *, Value *, unsigned, Type *>, Group> groups;
  for (const auto &addresses : make_second_range(accessed))
    for (GetElementPtrInst *address : addresses)
      if (const auto index = narrowIndex(*address, address->getNumIndices() - 1); index && *index->use != index->narrow)
        groups[{&addresses, address->getPointerOperand(), index->isSigned, index->narrow->getType()}].push_back(*index);
  groups.remove_if([](const auto &entry) { return entry.second.size() < 2; });
  if (groups.empty()) return false;

  Distances distances(function, analyses);
  return hideMisjudged(groups, [&](Index a, Index b) {
    return equal(drop_end(a.address().operand_values()), drop_end(b.address().operand_values())) &&
           isMisjudgedByVectorizer(a, b, distances);
  });
}

} // namespace regwave::repairs
