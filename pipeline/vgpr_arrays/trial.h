// Compiles a copy of one kernel to the end, to learn what no estimate can promise: that it does not spill.
#pragma once

#include "pipeline/framework/pass.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallPtrSet.h"

#include <optional>

namespace llvm {
class AllocaInst;
} // namespace llvm

namespace regwave::vgpr {

struct Trial {
  unsigned vgprs = 0, vgprSpills = 0, sgprSpills = 0, occupancy = 0;
  /// The kernel's allocas that the back end left in scratch memory.
  llvm::SmallPtrSet<llvm::AllocaInst *, 4> inScratch;
};

/// With the `promoted` variables in registers. Nothing if that is an error, or if the figures depend on code elsewhere.
std::optional<Trial> tryCompiling(llvm::Function &kernel, const llvm::TargetMachine &target,
                                  llvm::ArrayRef<llvm::AllocaInst *> promoted);

bool isTrial(const llvm::Module &module);

} // namespace regwave::vgpr
