// Runs regwave's passes under the new pass manager.
#pragma once

#include "pipeline/framework/pass.h"

#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace regwave {

/// Runs one IR pass with analyses of its own. Returns whether it changed the module.
bool runIrPass(const Pass &pass, llvm::Module &module, llvm::TargetMachine &target);

/// Lets the pipelines that `builder` parses name the pass. An IR pass is a module pass there.
void registerNewPass(const Pass &pass, llvm::PassBuilder &builder, llvm::TargetMachine *target);

/// Puts a pass whose place is beforePass() ahead of each run of its stock pass. `builder` must know the passes' names.
void addBeforeStockPass(const Pass &pass, llvm::ModulePassManager &pipeline, llvm::PassBuilder &builder,
                        llvm::TargetMachine &target);

} // namespace regwave
