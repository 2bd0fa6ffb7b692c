// Pressure before scheduling only estimates the allocation. A trial finds out: it takes a copy of the function through
// LLVM's own scheduler and allocators.
#pragma once

#include "pipeline/remat/pressure.h"

#include "llvm/IR/Attributes.h"

namespace regwave::remat {

struct Allocation {
  unsigned waves = 0;
  Pressure registers{};
  uint64_t scratchBytes = 0;
  unsigned scalarSpills = 0; ///< SGPRs that were put in lanes of VGPRs.
  bool spillsVectors = false;
};

/// A copy that has been scheduled.
struct Trial {
  std::shared_ptr<llvm::MachineFunction> copy;
  llvm::AttributeList attributes;
  Pressure peak{};
};

/// Must outlive its trials.
class Trials {
public:
  Trials(llvm::MachineFunction &function, const llvm::LiveIntervals &intervals, const Budget &budget);
  ~Trials();

  Trial schedule(llvm::function_ref<void(llvm::MachineFunction &, llvm::LiveIntervals &)> edit);
  /// Once for each trial. Nothing if the copy cannot be compiled.
  std::optional<Allocation> allocate(Trial &trial);

private:
  struct Pipeline;

  llvm::MachineFunction &function;
  const llvm::LiveIntervals &intervals;
  const Budget &budget;
  std::unique_ptr<Pipeline> pipeline;
};

} // namespace regwave::remat
