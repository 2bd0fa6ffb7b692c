// Runs regwave's passes under the legacy pass manager.
#pragma once

#include "pipeline/framework/pass.h"

namespace llvm {
class TargetPassConfig;
} // namespace llvm

namespace regwave {

/// Makes the pass known to options such as -run-pass. It must outlive the process's compilations.
void registerLegacyPass(const Pass &pass);

/// Puts a registered pass at its stage, in a pipeline that is about to be built.
void addLegacyPass(const Pass &pass, llvm::TargetPassConfig &config);

} // namespace regwave
