// The plugin's entry points. Loading it into llc, clang or lld is enough to change how they generate AMDGPU code.
#include "pipeline/features.h"
#include "pipeline/framework/legacy_adapters.h"

#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

namespace regwave {
namespace {

void configureCodeGen(llvm::TargetMachine &target, llvm::PassManagerBase &, llvm::TargetPassConfig *config) {
  if (!target.getTargetTriple().isAMDGCN()) return;
  for (const Pass *pass : enabledPasses()) addLegacyPass(*pass, *config);
}

struct Registration {
  Registration() {
    for (const Feature &feature : allFeatures())
      for (const Pass &pass : feature.passes) registerLegacyPass(pass);
  }

  llvm::RegisterTargetPassConfigCallback callback{configureCodeGen};
} registration;

} // namespace
} // namespace regwave

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "regwave", REGWAVE_VERSION, [](llvm::PassBuilder &) {}};
}
