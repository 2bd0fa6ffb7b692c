#include "pipeline/framework/new_pass_manager.h"

#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace regwave {

bool runIrPass(const Pass &pass, Module &module, TargetMachine &target) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&target);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  if (const auto *run = std::get_if<OnModule>(&pass.run)) return (*run)(module, target, functions);
  bool changed = false;
  for (Function &function : module) {
    if (function.isDeclaration()) continue;
    changed |= std::get<OnFunction>(pass.run)(function, target, functions);
    functions.clear(function, function.getName());
  }
  return changed;
}

} // namespace regwave
