#include "pipeline/vgpr_arrays/lifetime.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace regwave::vgpr {
namespace {

using Instructions = SmallVector<Instruction *, 2>;

Instructions following(Instruction &instruction) {
  if (!instruction.isTerminator()) return {instruction.getNextNode()};
  return Instructions(map_range(successors(&instruction), [](BasicBlock *block) { return &block->front(); }));
}

Instructions preceding(Instruction &instruction) {
  if (Instruction *previous = instruction.getPrevNode()) return {previous};
  return Instructions(
      map_range(predecessors(instruction.getParent()), [](BasicBlock *block) { return &block->back(); }));
}

/// All that can be reached from `work`, up to and including the `stops`.
DenseSet<const Instruction *> flood(Instructions work, const Instructions &stops, Instructions (*step)(Instruction &)) {
  DenseSet<const Instruction *> reached(work.begin(), work.end());
  const SmallPtrSet<Instruction *, 4> isStop(from_range, stops);
  while (!work.empty())
    for (Instruction *next : step(*work.pop_back_val()))
      if (reached.insert(next).second && !isStop.contains(next)) work.push_back(next);
  return reached;
}

Instructions usersWhere(const Object &object, bool (*predicate)(const Instruction &)) {
  return Instructions(make_filter_range(object.users, [&](Instruction *user) { return predicate(*user); }));
}

/// The instruction before which code runs exactly when control passes from `from` to `to`.
class EdgePoints {
public:
  Instruction *between(Instruction *from, Instruction *to) {
    Instruction *&point = points[{from, to}];
    if (!point) point = make(from, to);
    return point;
  }

private:
  static Instruction *make(Instruction *from, Instruction *to) {
    if (!from || !from->isTerminator()) return to;
    BasicBlock *source = from->getParent(), *target = to->getParent();
    if (target->getUniquePredecessor()) return &*target->getFirstInsertionPt();
    if (source->getUniqueSuccessor()) return from;
    return SplitBlockPredecessors(target, source, ".vgpr")->getTerminator();
  }

  DenseMap<std::pair<Instruction *, Instruction *>, Instruction *> points;
};

struct Boundary {
  Instruction *from, *to; ///< `from` is null at the function's entry and before a return.
  Marker marker;
};

void findBoundaries(Function &function, const Object &object, std::vector<Boundary> &boundaries) {
  const Lifetime lifetime(object);
  const Marker start{Marker::Start, *object.placement()}, end{Marker::End, start.reach};
  Instruction &entry = function.front().front();
  if (lifetime.contains(entry)) boundaries.push_back({nullptr, &entry, start});
  for (Instruction &from : instructions(function)) {
    const bool isLive = lifetime.contains(from);
    if (isLive && isa<ReturnInst>(from)) boundaries.push_back({nullptr, &from, end});
    for (Instruction *to : SmallSetVector<Instruction *, 2>(from_range, following(from)))
      if (lifetime.contains(*to) != isLive) boundaries.push_back({&from, to, isLive ? end : start});
  }
}

} // namespace

Lifetime::Lifetime(const Object &object) : function(object.pointers.front()->getFunction()) {
  Instructions sources =
      usersWhere(object, [](const Instruction &user) { return user.mayReadOrWriteMemory() && !isHint(user); });
  Instructions sinks = sources, starts, ends;
  // The scope of one variable says nothing about the others of its object.
  const bool hasScope = object.variables.size() == 1;
  if (hasScope) starts = usersWhere(object, isLifetimeStart), ends = usersWhere(object, isLifetimeEnd);
  if (hasScope && object.isExplicit()) {
    append_range(sources, starts.empty() ? Instructions{object.variables.front().alloca} : starts);
    append_range(sinks, ends);
    for (BasicBlock &block : *function)
      if (isa<ReturnInst>(block.back())) sinks.push_back(&block.back());
  }
  live = flood(sources, ends, following);
  set_intersect(live, flood(sinks, starts, preceding));
}

bool Lifetime::overlaps(const Lifetime &other) const {
  return any_of(live, [&](const Instruction *instruction) { return other.contains(*instruction); });
}

SmallVector<CallBase *> Lifetime::calls() const {
  SmallVector<CallBase *> found;
  for (Instruction &instruction : instructions(*function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || !contains(*call)) continue;
    const Function *callee = call->getCalledFunction();
    if (!callee || !callee->isIntrinsic() || callee->getIntrinsicID() == Intrinsic::amdgcn_call_whole_wave)
      found.push_back(call);
  }
  return found;
}

void markLifetimes(Function &function, ArrayRef<Object> objects) {
  std::vector<Boundary> boundaries;
  for (const Object &object : objects) findBoundaries(function, object, boundaries);
  EdgePoints edges;
  for (Boundary &boundary : boundaries) boundary.to = edges.between(boundary.from, boundary.to);
  // One object may take over another's registers at the very point where that one ends.
  for (Marker::Kind kind : {Marker::End, Marker::Start})
    for (const Boundary &boundary : boundaries) {
      IRBuilder<> builder(boundary.to);
      if (boundary.marker.kind == kind) emit(builder, boundary.marker);
    }
}

} // namespace regwave::vgpr
