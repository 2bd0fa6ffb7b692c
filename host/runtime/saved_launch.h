// Saves one launch of a program as a launch file, for `regwave exec` to replay.
#pragma once

#include "simulator/launch.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace regwave::hip {

struct Runtime;

/// Calls `execute`. If this is the launch that the settings ask for, the folder that they name gets code.hsaco before
/// it starts, and launch.yaml once it has finished.
void executeAndSave(const Runtime &runtime, const sim::Launch &launch, bool cooperative,
                    llvm::function_ref<void()> execute);

} // namespace regwave::hip
