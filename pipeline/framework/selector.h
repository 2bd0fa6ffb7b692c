// Finds the instruction selector inside the pass that owns it.
#pragma once

#include "llvm/IR/PassManager.h"

namespace llvm {
class MachineFunction;
class Pass;
class SelectionDAGISel;
} // namespace llvm

namespace regwave {

using NewMachinePass = llvm::detail::PassConcept<llvm::MachineFunction, llvm::AnalysisManager<llvm::MachineFunction>>;

/// The pass must be amdgpu-isel.
llvm::SelectionDAGISel &selectorOf(llvm::Pass &pass);
llvm::SelectionDAGISel &selectorOf(NewMachinePass &pass);

} // namespace regwave
