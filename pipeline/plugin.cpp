// The plugin's entry points. Loading it into llc, clang or lld is enough to change how they generate AMDGPU code.
#include "pipeline/external_llc.h"
#include "pipeline/features.h"
#include "pipeline/framework/legacy_adapters.h"
#include "pipeline/plan/apply.h"
#include "pipeline/regalloc/new_codegen.h"
#include "pipeline/regalloc/options.h"
#include "pipeline/regalloc/repairs.h"
#include "pipeline/repairs/repairs.h"
#include "pipeline/vgpr_arrays/passes.h"
#include "pipeline/vgpr_arrays/upstream.h"

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/Signals.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace llvm;

namespace regwave {
namespace {

void configureCodeGen(TargetMachine &target, PassManagerBase &manager, TargetPassConfig *config) {
  if (!target.getTargetTriple().isAMDGCN()) return;
  if (usesExternalLlc())
    reportFatalUsageError("--llc does not work where the linker generates the code, as with -fgpu-rdc");
  if (const auto allocators = newPassManagerAllocators()) return useNewPassManager(manager, *config, *allocators);
  if (planChoosesAllocators(target)) return useNewPassManager(manager, *config, {});
  if (!isStock()) addLegacyRepairs(*config);
  for (const Pass *pass : enabledPasses()) addLegacyPass(*pass, *config);
}

struct HoldCalls : PassInfoMixin<HoldCalls> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    return module.getTargetTriple().isAMDGCN() && vgpr::holdCalls(module) ? PreservedAnalyses::none()
                                                                          : PreservedAnalyses::all();
  }
};

struct ApplyPlanEarly : PassInfoMixin<ApplyPlanEarly> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    return applyPlan(module) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

void configureOptimizer(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback([](ModulePassManager &passes, OptimizationLevel level) {
    if (hasPlan()) passes.addPass(ApplyPlanEarly());
    if (level != OptimizationLevel::O0 && isPicked("vgpr-arrays")) passes.addPass(HoldCalls());
  });
}

/// Returns true to keep llc from going on to compile, which it does not do after printing something of its own.
bool printInsteadOfCompiling(Module &module, TargetMachine &target, CodeGenFileType, raw_pwrite_stream &output) {
  vgpr::verifyDeferredInput(module, enabledPasses());
  if (target.getTargetTriple().isAMDGCN() && vgpr::printPlacementIfAsked(module, target, output)) return true;
  const auto allocators = newPassManagerAllocators();
  return allocators && target.getTargetTriple().isAMDGCN() && printPipelineIfAsked(target, *allocators);
}

/// Returns true if the output is written.
bool beforeCodeGen(Module &module, TargetMachine &target, CodeGenFileType type, raw_pwrite_stream &output) {
  if (usesExternalLlc() && target.getTargetTriple().isAMDGCN())
    compileWithExternalLlc(module, target, type, output);
  else if (!printInsteadOfCompiling(module, target, type, output))
    return false;
  // This removes the output file. After an error here, llc exits without doing that.
  if (module.getContext().getDiagHandlerPtr()->HasErrors) sys::RunInterruptHandlers();
  return true;
}

struct Registration {
  Registration() {
    for (const Feature &feature : allFeatures())
      for (const Pass &pass : feature.passes) registerLegacyPass(pass);
    for (const Pass &pass : repairs::allPasses()) registerLegacyPass(pass);
    registerLegacyPass(ApplyPlan);
    registerLegacyRepairs();
  }

  RegisterTargetPassConfigCallback callback{configureCodeGen};
} registration;

} // namespace
} // namespace regwave

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "regwave", REGWAVE_VERSION, regwave::configureOptimizer, regwave::beforeCodeGen};
}
