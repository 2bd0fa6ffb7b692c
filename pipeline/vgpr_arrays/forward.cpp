// A search or a heap reads some elements, picks one, and reads it again. The optimiser often leaves the second read,
// which is one instruction in memory, but dozens in registers if lanes pick differently:
//
//   if (a[i + 1] < a[i]) ++i;  x = a[i];      ==>      x = a[i];  y = a[i + 1];  if (y < x) ++i, x = y;
//
// 1. Look back from each load for one of the same address, with no write in between. An index that a condition picks
//    needs one for each outcome, and a select.
// 2. Behind a join, do the same from each incoming edge, with the address that the load has there.
// 3. If at most one edge lacks the value, load it there, and merge the values with a PHI.
#include "pipeline/vgpr_arrays/forward.h"

#include "pipeline/vgpr_arrays/object.h"

#include "llvm/Analysis/PHITransAddr.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace regwave::vgpr {
namespace {

/// In instructions. It bounds the search, and how long a value has to stay in a register.
constexpr unsigned MaxDistance = 64;

struct Edge {
  BasicBlock *from;
  WeakTrackingVH address;
  WeakTrackingVH value; ///< Null if the path has not read it.
};

bool isConstant(const Value *address) { return isa<AllocaInst>(address->stripInBoundsConstantOffsets()); }

class Forwarder {
public:
  Forwarder(const Object &object, Function &function, FunctionAnalysisManager &analyses)
      : object(object), dominators(analyses.getResult<DominatorTreeAnalysis>(function)),
        evolution(analyses.getResult<ScalarEvolutionAnalysis>(function)) {}

  /// What a load at `point` would give, from earlier loads, or null.
  Value *valueAt(Instruction &point, Value *address, Type *type) {
    if (Value *value = findValue(point, evolution.getSCEV(address), type)) return value;
    auto *element = dyn_cast<GEPOperator>(address);
    if (!element || element->getNumIndices() != 1) return nullptr;
    Value *index = element->getOperand(1), *condition, *ifTrue = nullptr, *ifFalse;
    if (!match(index, m_Select(m_Value(condition), m_Value(ifTrue), m_Value(ifFalse))) &&
        !(match(index, m_c_Add(m_ZExt(m_Value(condition)), m_Value(ifFalse))) && condition->getType()->isIntegerTy(1)))
      return nullptr;
    auto valueFor = [&](const SCEV *choice) {
      return findValue(point, evolution.getGEPExpr(element, SmallVector<const SCEV *>{choice}), type);
    };
    const SCEV *other = evolution.getSCEV(ifFalse);
    Value *first = valueFor(isa<SelectInst>(index) ? evolution.getSCEV(ifTrue)
                                                   : evolution.getAddExpr(other, evolution.getOne(index->getType())));
    Value *second = valueFor(other);
    return first && second ? IRBuilder<>(&point).CreateSelect(condition, first, second) : nullptr;
  }

  /// Empty unless forwarding pays. It may leave unused arithmetic, and changes no control flow.
  SmallVector<Edge> edgesInto(LoadInst &load) {
    BasicBlock *join = load.getParent();
    if (!join->hasNPredecessorsOrMore(2) || !isa<PHINode>(join->front()) ||
        any_of(make_range(join->begin(), load.getIterator()), [&](Instruction &each) { return changesObject(each); }))
      return {};
    SmallVector<Edge> edges;
    for (BasicBlock *from : predecessors(join)) {
      if (dominators.dominates(join, from) || !isa<BranchInst>(from->back()) || count(successors(from), join) > 1)
        return {};
      SmallVector<Instruction *> added;
      Value *address = PHITransAddr(load.getPointerOperand(), load.getDataLayout(), nullptr)
                           .translateWithInsertion(join, from, dominators, added);
      if (!address) return {};
      edges.push_back({from, address, valueAt(from->back(), address, load.getType())});
    }
    // A wave may take every edge, so two reads on edges could cost more than the one behind them.
    if (count_if(edges, [](const Edge &edge) { return !edge.value; }) > 1) return {};
    return edges;
  }

private:
  bool changesObject(Instruction &instruction) const {
    return instruction.mayWriteToMemory() && object.users.contains(&instruction);
  }

  Value *findValue(Instruction &point, const SCEV *address, Type *type) {
    Instruction *earlier = &point;
    for (unsigned distance = 0; distance < MaxDistance; ++distance) {
      BasicBlock *before = earlier->getParent()->getSinglePredecessor();
      earlier = earlier->getPrevNode() || !before ? earlier->getPrevNode() : &before->back();
      if (!earlier || changesObject(*earlier)) break;
      if (auto *load = dyn_cast<LoadInst>(earlier); load && object.users.contains(load))
        if (Value *value = partAt(*load, address, type)) return value;
    }
    return nullptr;
  }

  /// The whole of what `load` gives, or one element of it.
  Value *partAt(LoadInst &load, const SCEV *address, Type *type) {
    if (address->getType() != load.getPointerOperandType()) return nullptr;
    const auto offset = evolution.computeConstantDifference(address, evolution.getSCEV(load.getPointerOperand()));
    if (!offset) return nullptr;
    if (load.getType() == type) return offset->isZero() ? &load : nullptr;
    const DataLayout &layout = load.getDataLayout();
    if (load.getType()->getScalarType() != type || !layout.typeSizeEqualsStoreSize(type)) return nullptr;
    const uint64_t bytes = layout.getTypeStoreSize(type);
    if (offset->uge(layout.getTypeStoreSize(load.getType())) || offset->urem(bytes) != 0) return nullptr;
    return IRBuilder<>(load.getNextNode()).CreateExtractElement(&load, offset->getZExtValue() / bytes);
  }

  const Object &object;
  DominatorTree &dominators;
  ScalarEvolution &evolution;
};

void replaceWithPhi(LoadInst &load, MutableArrayRef<Edge> edges) {
  BasicBlock *join = load.getParent();
  for (Edge &edge : edges) {
    if (edge.value) continue;
    // On the edge itself, the branch's condition narrows the index. A constant index is free anywhere.
    if (!edge.from->getSingleSuccessor() && !isConstant(edge.address))
      edge.from = SplitBlockPredecessors(join, edge.from, ".vgpr");
    edge.value =
        IRBuilder<>(edge.from->getTerminator()).CreateAlignedLoad(load.getType(), edge.address, load.getAlign());
  }
  PHINode *merged = PHINode::Create(load.getType(), edges.size(), "", join->begin());
  for (const Edge &edge : edges) merged->addIncoming(edge.value, edge.from);
  load.replaceAllUsesWith(merged);
  load.eraseFromParent();
}

} // namespace

void forwardReads(Function &function, FunctionAnalysisManager &analyses) {
  if (function.hasOptNone()) return;
  SmallVector<std::pair<LoadInst *, SmallVector<Edge>>> found;
  SmallVector<std::pair<LoadInst *, WeakTrackingVH>> known;
  // Splitting an edge would spoil the plan for a second load behind the same join.
  SmallPtrSet<BasicBlock *, 8> joins;
  for (const Object &object : findObjects(function)) {
    Forwarder forwarder(object, function, analyses);
    for (Instruction *user : object.users) {
      auto *load = dyn_cast<LoadInst>(user);
      if (!load || !load->isSimple() || isConstant(load->getPointerOperand())) continue;
      if (Value *value = forwarder.valueAt(*load, load->getPointerOperand(), load->getType()))
        known.emplace_back(load, value);
      else if (auto edges = forwarder.edgesInto(*load); !edges.empty() && joins.insert(load->getParent()).second)
        found.emplace_back(load, std::move(edges));
    }
  }
  analyses.invalidate(function, PreservedAnalyses::none());
  for (auto &[load, value] : known) {
    load->replaceAllUsesWith(value);
    load->eraseFromParent();
  }
  for (auto &[load, edges] : found) replaceWithPhi(*load, edges);
}

} // namespace regwave::vgpr
