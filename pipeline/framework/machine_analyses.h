// The analyses that a machine pass may ask for.
#pragma once

#include <memory>

namespace llvm {
class LiveIntervals;
class MachineBlockFrequencyInfo;
class MachineDominatorTree;
class MachineFunction;
class MachineLoopInfo;
class MachineOptimizationRemarkEmitter;
} // namespace llvm

namespace regwave {

/// Each is computed on first use and lasts for one run of one pass. So a pass that finds nothing to do pays nothing,
/// which the legacy pass manager cannot offer.
class MachineAnalyses {
public:
  MachineAnalyses(llvm::MachineFunction &function, llvm::LiveIntervals *intervals);
  ~MachineAnalyses();

  /// The pipeline's own, which the pass must keep up to date. Only at a stage that has them.
  llvm::LiveIntervals &liveIntervals();
  llvm::MachineDominatorTree &dominators();
  llvm::MachineLoopInfo &loops();
  llvm::MachineBlockFrequencyInfo &blockFrequency();
  llvm::MachineOptimizationRemarkEmitter &remarks();

private:
  struct Results;

  llvm::MachineFunction &function;
  llvm::LiveIntervals *intervals;
  std::unique_ptr<Results> results;
};

} // namespace regwave
