// What is done for a function on which its allocator would run out of registers.
#pragma once

#include "pipeline/framework/pass.h"

namespace llvm {
class TargetPassConfig;
} // namespace llvm

namespace regwave {

/// Each precedes a fast phase, and the guard of that phase's tuples. The whole-wave phase needs none, because an
/// instruction has at most one of its registers.
extern const Pass FallBackForSgprs;
extern const Pass FallBackForVgprs;

/// Precedes a VGPR phase that is not fast.
extern const Pass SeparateCrowdedParts;

/// Lets greedy take over from the basic allocator. It must be added after all other passes.
void addFallbacksFromBasic(llvm::TargetPassConfig &config);

/// `registers` is "SGPRs" or "VGPRs".
void remarkGreedy(const llvm::MachineFunction &function, llvm::StringRef registers, llvm::StringRef allocator);

} // namespace regwave
