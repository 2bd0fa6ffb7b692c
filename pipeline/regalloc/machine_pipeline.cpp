#include "pipeline/regalloc/machine_pipeline.h"

#include "pipeline/regalloc/repairs.h"
#include "pipeline/regalloc/tuples.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"

using namespace llvm;

namespace regwave {
namespace {

PassNames::iterator mustFind(PassNames &pipeline, StringRef name) {
  auto found = find(pipeline, name);
  if (found == pipeline.end())
    reportFatalUsageError("regwave needs the pass '" + name + "', which this pipeline does not have");
  return found;
}

void insertAfter(PassNames &pipeline, StringRef anchor, StringRef name) {
  pipeline.emplace(std::next(mustFind(pipeline, anchor)), name);
}

bool isLast(const Phase &phase) { return &phase == &Phases.back(); }

std::string allocatorPass(Allocator allocator, const Phase &phase) {
  if (allocator == Allocator::Greedy) return ("greedy<" + phase.filter + ">").str();
  return ("regallocfast<filter=" + phase.filter + (isLast(phase) ? ">" : ";no-clear-vregs>")).str();
}

/// Stock already has the phases here, each with greedy.
void setOptimizedAllocation(PassNames &pipeline, const Allocators &allocators) {
  for (auto [phase, allocator] : zip_equal(Phases, allocators))
    *mustFind(pipeline, allocatorPass(Allocator::Greedy, phase)) = allocatorPass(allocator, phase);
}

void repairOptimizedPipeline(PassNames &pipeline) {
  // Later passes claim to keep slot indexes but do not, which crashes if nothing has dropped them since here.
  insertAfter(pipeline, "stack-coloring", "invalidate<slot-indexes>");
  // Without it, an MFMA loop that overflows into AGPRs copies its accumulators on every trip.
  pipeline.emplace(mustFind(pipeline, "virt-reg-rewriter"), "amdgpu-rewrite-agpr-copy-mfma");
  // The pass does not print its parameter.
  *mustFind(pipeline, "branch-folder") = "branch-folder<enable-tail-merge>";
}

/// Stock has only the generic sequence here: one allocator, and none of the lowering that AMDGPU cannot do without.
void setUnoptimizedAllocation(PassNames &pipeline, const Allocators &allocators) {
  insertAfter(pipeline, "phi-node-elimination", "si-lower-control-flow");
  PassNames sequence{"si-wqm", "amdgpu-pre-ra-long-branch-reg"};
  auto append = [&](StringRef list) {
    for (StringRef name : split(list, ','))
      if (!name.empty()) sequence.emplace_back(name);
  };
  for (auto [phase, allocator] : zip_equal(Phases, allocators)) {
    sequence.push_back(allocatorPass(allocator, phase));
    append(phase.beforeRewrite);
    if (allocator == Allocator::Greedy)
      append(isLast(phase) ? "virt-reg-rewriter" : "virt-reg-rewriter<no-clear-vregs>");
    append(phase.afterRewrite);
  }
  pipeline.insert(pipeline.erase(mustFind(pipeline, "regallocfast")), sequence.begin(), sequence.end());
}

/// A stage that the optimisation level leaves out is skipped, as under the legacy pass manager.
void addAtStage(PassNames &pipeline, const Pass &pass) {
  const StringRef anchor = positionOf(pass.stage).after;
  if (!pass.isMachinePass()) return;
  for (auto each = pipeline.begin(); each != pipeline.end(); ++each)
    if (*each == anchor) each = pipeline.emplace(std::next(each), pass.name);
}

/// The fast allocator drops the live intervals, which the passes around it expect to last through all phases.
void repairFastPhases(PassNames &pipeline, const Allocators &allocators) {
  // This analysis points into the intervals, yet outlives them unless it is dropped by name.
  constexpr StringLiteral DropDebugVariables = "invalidate<livedebugvars>";
  for (auto [phase, allocator] : zip_equal(Phases, allocators))
    if (allocator == Allocator::Fast) insertAfter(pipeline, allocatorPass(allocator, phase), DropDebugVariables);
  for (const Pass *repair : {&ReleaseReservedRegisters, &GuardVectorTuples})
    if (is_contained(pipeline, repair->name)) insertAfter(pipeline, repair->name, DropDebugVariables);
}

} // namespace

PassNames completeMachinePipeline(PassNames stock, const Allocators &allocators, std::span<const Pass *const> passes) {
  PassNames pipeline = std::move(stock);
  const bool optimizes = !is_contained(pipeline, "regallocfast");
  Allocators chosen = allocators;
  replace(chosen, Allocator::Default, optimizes ? Allocator::Greedy : Allocator::Fast);
  if (optimizes) repairOptimizedPipeline(pipeline);
  (optimizes ? setOptimizedAllocation : setUnoptimizedAllocation)(pipeline, chosen);

  // Each goes directly after its anchor, so the last is put in first.
  for (const Pass *pass : reverse(passes)) addAtStage(pipeline, *pass);
  const std::vector<const Pass *> repairs = allocatorRepairsFor(allocators, optimizes);
  for (const Pass *repair : reverse(repairs)) addAtStage(pipeline, *repair);
  if (optimizes || is_contained(chosen, Allocator::Greedy)) repairFastPhases(pipeline, chosen);
  return pipeline;
}

} // namespace regwave
