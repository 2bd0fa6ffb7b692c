// The plugin's entry points. Loading it into llc, clang or lld is enough to change how they generate AMDGPU code.
#include "pipeline/features.h"
#include "pipeline/framework/legacy_adapters.h"
#include "pipeline/regalloc/new_codegen.h"
#include "pipeline/regalloc/options.h"
#include "pipeline/regalloc/repairs.h"
#include "pipeline/vgpr_arrays/passes.h"
#include "pipeline/vgpr_arrays/upstream.h"

#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace llvm;

namespace regwave {
namespace {

void configureCodeGen(TargetMachine &target, PassManagerBase &manager, TargetPassConfig *config) {
  if (!target.getTargetTriple().isAMDGCN()) return;
  if (const auto allocators = newPassManagerAllocators()) return useNewPassManager(manager, *config, *allocators);
  if (!isStock()) addLegacyRepairs(*config);
  for (const Pass *pass : enabledPasses()) addLegacyPass(*pass, *config);
}

struct HoldCalls : PassInfoMixin<HoldCalls> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    return module.getTargetTriple().isAMDGCN() && vgpr::holdCalls(module) ? PreservedAnalyses::none()
                                                                          : PreservedAnalyses::all();
  }
};

void configureOptimizer(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback([](ModulePassManager &passes, OptimizationLevel level) {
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

struct Registration {
  Registration() {
    for (const Feature &feature : allFeatures())
      for (const Pass &pass : feature.passes) registerLegacyPass(pass);
    registerLegacyRepairs();
  }

  RegisterTargetPassConfigCallback callback{configureCodeGen};
} registration;

} // namespace
} // namespace regwave

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "regwave", REGWAVE_VERSION, regwave::configureOptimizer,
          regwave::printInsteadOfCompiling};
}
