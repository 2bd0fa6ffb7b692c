// Generates AMDGPU code with the new pass manager.
#pragma once

#include "pipeline/regalloc/phases.h"

namespace llvm {
class TargetMachine;
class TargetPassConfig;
namespace legacy {
class PassManagerBase;
} // namespace legacy
} // namespace llvm

namespace regwave {

/// Makes a legacy pipeline that is about to be built run the new pass manager's instead, and then only its AsmPrinter.
void useNewPassManager(llvm::legacy::PassManagerBase &manager, llvm::TargetPassConfig &config,
                       const Allocators &allocators);

/// Writes the pipeline to standard output if the command line has -print-pipeline-passes. Returns whether it did.
bool printPipelineIfAsked(llvm::TargetMachine &target, const Allocators &allocators);

} // namespace regwave
