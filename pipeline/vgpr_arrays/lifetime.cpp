#include "pipeline/vgpr_arrays/lifetime.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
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
  const Object *object;
};

void findBoundaries(Function &function, const Object &object, std::vector<Boundary> &boundaries) {
  const Lifetime lifetime(object);
  const Marker start{Marker::Start, *object.placement()}, end{Marker::End, start.reach};
  Instruction &entry = function.front().front();
  if (lifetime.contains(entry)) boundaries.push_back({nullptr, &entry, start, &object});
  for (Instruction &from : instructions(function)) {
    const bool isLive = lifetime.contains(from);
    if (isLive && isa<ReturnInst>(from)) boundaries.push_back({nullptr, &from, end, &object});
    for (Instruction *to : SmallSetVector<Instruction *, 2>(from_range, following(from)))
      if (lifetime.contains(*to) != isLive) boundaries.push_back({&from, to, isLive ? end : start, &object});
  }
}

/// In the order in which their markers are to be put before `to`.
std::vector<Boundary> placeBoundaries(Function &function, ArrayRef<Object> objects) {
  std::vector<Boundary> boundaries;
  for (const Object &object : objects) findBoundaries(function, object, boundaries);
  EdgePoints edges;
  for (Boundary &boundary : boundaries) boundary.to = edges.between(boundary.from, boundary.to);
  // One object may take over another's registers at the very point where that one ends.
  std::vector<Boundary> ordered;
  for (Marker::Kind kind : {Marker::End, Marker::Start})
    copy_if(boundaries, std::back_inserter(ordered), [&](const Boundary &each) { return each.marker.kind == kind; });
  return ordered;
}

/// Whether its own starts and ends, rather than its accesses, say when it is live.
bool isScoped(const Object &object) { return object.isExplicit() && object.variables.size() == 1; }

bool isStartOrEnd(const Instruction &instruction) { return isLifetimeStart(instruction) || isLifetimeEnd(instruction); }

void callUpstreamMarker(bool starts, AllocaInst &variable, Instruction &before) {
  IRBuilder<> builder(&before);
  const std::string name =
      formatv("llvm.amdgcn.vgpr.lifetime.{0}.p{1}", starts ? "start" : "end", variable.getAddressSpace());
  builder.CreateCall(variable.getModule()->getOrInsertFunction(name, builder.getVoidTy(), variable.getType()),
                     &variable);
}

/// Upstream converts the markers that there are. It adds a start after the allocas if there is none, but never an end.
void convertMarkers(const Object &object) {
  AllocaInst &variable = *object.variables.front().alloca;
  for (Instruction *marker : usersWhere(object, isStartOrEnd))
    callUpstreamMarker(isLifetimeStart(*marker), variable, *marker);
  if (!usersWhere(object, isLifetimeStart).empty()) return;
  Instruction *next = &variable;
  while (isa<AllocaInst>(next)) next = next->getNextNode();
  callUpstreamMarker(/*starts=*/true, variable, *next);
}

} // namespace

Lifetime::Lifetime(const Object &object) : function(object.pointers.front()->getFunction()) {
  Instructions sources =
      usersWhere(object, [](const Instruction &user) { return user.mayReadOrWriteMemory() && !isHint(user); });
  Instructions sinks = sources, starts, ends;
  // The scope of one variable says nothing about the others of its object.
  if (object.variables.size() == 1)
    starts = usersWhere(object, isLifetimeStart), ends = usersWhere(object, isLifetimeEnd);
  if (isScoped(object)) {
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
  for (const Boundary &boundary : placeBoundaries(function, objects)) {
    IRBuilder<> builder(boundary.to);
    emit(builder, boundary.marker);
  }
}

void declareLifetimes(Function &function) {
  std::vector<Object> objects = findObjects(function);
  SetVector<Instruction *> replaced;
  for (const Object &object : objects) replaced.insert_range(usersWhere(object, isStartOrEnd));
  for (const Object &object : make_filter_range(objects, isScoped)) convertMarkers(object);
  erase_if(objects, isScoped);
  // The others may share registers within their scopes, so their markers go where they really are live.
  for (const Boundary &boundary : placeBoundaries(function, objects))
    for (const Variable &variable : boundary.object->variables)
      callUpstreamMarker(boundary.marker.kind == Marker::Start, *variable.alloca, *boundary.to);
  for (Instruction *marker : replaced) marker->eraseFromParent();
}

} // namespace regwave::vgpr
