// A copy of a machine function to experiment on.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <memory>

namespace llvm {
class LiveIntervals;
class MachineFunction;
} // namespace llvm

namespace regwave::remat {

/// Blocks, registers and stack objects keep their numbers, and the live intervals that `analyse` makes for the copy
/// are made equal to the original's. Debug instructions are left out. The copy must not outlive the original.
std::unique_ptr<llvm::MachineFunction>
copyOf(llvm::MachineFunction &original, const llvm::LiveIntervals &intervals,
       llvm::function_ref<llvm::LiveIntervals &(llvm::MachineFunction &)> analyse);

} // namespace regwave::remat
