#include "pipeline/framework/machine_analyses.h"

#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"

using namespace llvm;

namespace regwave {

struct MachineAnalyses::Results {
  std::optional<MachineDominatorTree> dominators;
  std::optional<MachineLoopInfo> loops;
  MachineBranchProbabilityInfo probabilities;
  std::optional<MachineBlockFrequencyInfo> blockFrequency;
  std::optional<MachineOptimizationRemarkEmitter> remarks;
};

MachineAnalyses::MachineAnalyses(MachineFunction &function, LiveIntervals *intervals)
    : function(function), intervals(intervals), results(std::make_unique<Results>()) {}

MachineAnalyses::~MachineAnalyses() = default;

LiveIntervals &MachineAnalyses::liveIntervals() {
  if (!intervals) reportFatalInternalError("a regwave pass asked for live intervals at a stage that has none");
  return *intervals;
}

MachineDominatorTree &MachineAnalyses::dominators() {
  if (!results->dominators) results->dominators.emplace(function);
  return *results->dominators;
}

MachineLoopInfo &MachineAnalyses::loops() {
  if (!results->loops) results->loops.emplace(dominators());
  return *results->loops;
}

MachineBlockFrequencyInfo &MachineAnalyses::blockFrequency() {
  if (!results->blockFrequency) results->blockFrequency.emplace(function, results->probabilities, loops());
  return *results->blockFrequency;
}

MachineOptimizationRemarkEmitter &MachineAnalyses::remarks() {
  if (!results->remarks) {
    const bool wantsHotness = function.getFunction().getContext().getDiagnosticsHotnessRequested();
    results->remarks.emplace(function, wantsHotness ? &blockFrequency() : nullptr);
  }
  return *results->remarks;
}

} // namespace regwave
