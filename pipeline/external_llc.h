// --llc=PATH: stock clang parses and optimises, and another llc generates the GPU's code. So a patch to LLVM's back end
// can be tried on whole programs after building nothing but llc.
#pragma once

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/raw_ostream.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace regwave {

bool usesExternalLlc();

/// Reports a failure through the module's context.
void compileWithExternalLlc(llvm::Module &module, const llvm::TargetMachine &target, llvm::CodeGenFileType type,
                            llvm::raw_pwrite_stream &output);

} // namespace regwave
