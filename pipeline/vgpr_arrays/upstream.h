// What regwave-llc needs in order to read, and to print, IR that has allocas in the VGPR address space.
#pragma once

#include "pipeline/framework/pass.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace regwave::vgpr {

/// LLVM 22's verifier rejects such allocas, so the driver has llc put off checking its input. This does the check,
/// accepting them if `passes` include placement.
void verifyDeferredInput(llvm::Module &module, llvm::ArrayRef<const Pass *> passes);

/// Places the objects, marks their lifetimes and prints the module, if the command line asks for that in place of code.
bool printPlacementIfAsked(llvm::Module &module, llvm::TargetMachine &target, llvm::raw_ostream &output);

} // namespace regwave::vgpr
