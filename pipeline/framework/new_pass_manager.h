// Runs regwave's passes under the new pass manager.
#pragma once

#include "pipeline/framework/pass.h"

namespace regwave {

/// Runs one IR pass with analyses of its own. Returns whether it changed the module.
bool runIrPass(const Pass &pass, llvm::Module &module, llvm::TargetMachine &target);

} // namespace regwave
