// Saves the read of an element that the path to it has just read.
#pragma once

#include "pipeline/framework/pass.h"

namespace regwave::vgpr {

void forwardReads(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace regwave::vgpr
