// A uniform load goes through the scalar cache if no store lies on the way to it. That cache sees no vector store, and
// no fence empties it. LLVM overlooks the stores of other waves, which an acquire makes visible:
//
//   if (wave == 0) { *p = 1; __syncthreads(); }
//   else { __syncthreads(); x = *p; }    // s_load_dword, which may find the line as it was before
//
// This takes back the permission from the loads that another wave's store can reach in that way.
#include "pipeline/repairs/ir/passes.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

constexpr StringLiteral Unclobbered = "amdgpu.noclobber";

AtomicOrdering orderingOf(const Instruction &instruction) {
  if (const auto *fence = dyn_cast<FenceInst>(&instruction)) return fence->getOrdering();
  if (const auto *load = dyn_cast<LoadInst>(&instruction)) return load->getOrdering();
  if (const auto *store = dyn_cast<StoreInst>(&instruction)) return store->getOrdering();
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getOrdering();
  const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return exchange ? exchange->getMergedOrdering() : AtomicOrdering::NotAtomic;
}

StringRef scopeOf(const Instruction &atomic) {
  return atomic.getContext().getSyncScopeName(*getAtomicSyncScopeID(&atomic)).value_or("");
}

bool ordersWaves(const Instruction &atomic) {
  return !scopeOf(atomic).starts_with("singlethread") && !scopeOf(atomic).starts_with("wavefront");
}

class Synchronisation {
public:
  Synchronisation(Function &function, FunctionAnalysisManager &analyses) : function(function), analyses(analyses) {
    for (const Instruction &instruction : instructions(function)) {
      const bool isFence = isa<FenceInst>(instruction);
      const AtomicOrdering ordering = orderingOf(instruction);
      if (isAcquireOrStronger(ordering) && !isa<StoreInst>(instruction) && ordersWaves(instruction))
        acquires.push_back(&instruction);
      // A function may hold a release.
      if ((isReleaseOrStronger(ordering) && ordersWaves(instruction)) ||
          (isa<CallBase>(instruction) && !cast<CallBase>(instruction).getIntrinsicID() &&
           instruction.mayWriteToMemory()))
        releases.push_back(&instruction);
      if (isFence) continue;
      if ((instruction.isAtomic() || instruction.isVolatile()) && !isa<StoreInst>(instruction))
        polls.push_back(&instruction);
      if (instruction.mayWriteToMemory() && !isa<LoadInst>(instruction) && !isOnlyABarrier(instruction))
        writes.push_back(&instruction);
    }
  }

  bool maySeeAnotherWave(const LoadInst &load) {
    return any_of(acquires,
                  [&](const Instruction *acquire) { return reaches(acquire, &load) && brings(*acquire, load); });
  }

private:
  /// Barriers and hints to the scheduler count as writes of anything, though they take no address.
  static bool isOnlyABarrier(const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->getIntrinsicID() &&
           none_of(call->args(), [](const Value *argument) { return argument->getType()->isPtrOrPtrVectorTy(); });
  }

  bool brings(const Instruction &acquire, const LoadInst &load) {
    AAResults &aliases = analyses.getResult<AAManager>(function);
    const MemoryLocation place = MemoryLocation::get(&load);
    if (!isModSet(aliases.getModRefInfoMask(place))) return false;
    const bool followsPoll = any_of(polls, [&](const Instruction *poll) { return reaches(poll, &acquire); });
    // The writer may be the host or another kernel.
    if (followsPoll && !scopeOf(acquire).starts_with("workgroup")) return true;
    const DominatorTree &dominators = analyses.getResult<DominatorTreeAnalysis>(function);
    return any_of(writes, [&](const Instruction *write) {
      // With only barriers to wait at, a write beyond this one is too late for every wave.
      if (!followsPoll && dominators.dominates(&acquire, write)) return false;
      return any_of(releases, [&](const Instruction *release) { return reaches(write, release); }) &&
             isModSet(aliases.getModRefInfo(write, place));
    });
  }

  bool reaches(const Instruction *from, const Instruction *to) {
    if (from->getParent() == to->getParent() && !to->comesBefore(from)) return true;
    const auto [entry, isNew] = laterBlocks.try_emplace(from->getParent());
    if (isNew)
      for (const BasicBlock *next : successors(from->getParent())) entry->second.insert_range(depth_first(next));
    return entry->second.contains(to->getParent());
  }

  Function &function;
  FunctionAnalysisManager &analyses;
  SmallVector<const Instruction *> acquires, releases, polls, writes;
  DenseMap<const BasicBlock *, DenseSet<const BasicBlock *>> laterBlocks;
};

} // namespace

bool keepAcquiredLoadsCoherent(Function &function, const TargetMachine &, FunctionAnalysisManager &analyses) {
  if (function.getCallingConv() != CallingConv::AMDGPU_KERNEL) return false;
  Synchronisation synchronisation(function, analyses);
  bool changed = false;
  for (Instruction &instruction : instructions(function)) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->hasMetadata(Unclobbered) || !synchronisation.maySeeAnotherWave(*load)) continue;
    load->setMetadata(Unclobbered, nullptr);
    changed = true;
  }
  return changed;
}

} // namespace regwave::repairs
