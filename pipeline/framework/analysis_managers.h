// The new pass manager's analysis managers. This header is heavy.
#pragma once

#include "llvm/Passes/PassBuilder.h"

namespace regwave {

/// Outer managers are declared last, because they must be destroyed first.
struct AnalysisManagers {
  explicit AnalysisManagers(llvm::PassBuilder &builder) {
    builder.registerMachineFunctionAnalyses(machineFunctions);
    builder.registerLoopAnalyses(loops);
    builder.registerFunctionAnalyses(functions);
    builder.registerCGSCCAnalyses(components);
    builder.registerModuleAnalyses(modules);
    builder.crossRegisterProxies(loops, functions, components, modules, &machineFunctions);
  }

  llvm::MachineFunctionAnalysisManager machineFunctions;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
};

/// The list of passes is protected.
template <class Unit> struct OpenPassManager : llvm::PassManager<Unit> {
  using llvm::PassManager<Unit>::Passes;
};

} // namespace regwave
