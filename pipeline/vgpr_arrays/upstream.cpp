#include "pipeline/vgpr_arrays/upstream.h"

#include "pipeline/framework/new_pass_manager.h"
#include "pipeline/vgpr_arrays/lifetime.h"
#include "pipeline/vgpr_arrays/passes.h"

#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace regwave::vgpr {
namespace {

cl::opt<bool> verificationIsDeferred("regwave-deferred-verify", cl::ReallyHidden);
cl::opt<bool> placesOnly("vgpr-arrays-place-only", cl::desc("Print IR with its VGPR objects placed, instead of code"));

constexpr Pass Placement{"regwave-place-vgpr-objects", Stage::CodeGenStart, placeObjects};

bool hasExplicitObject(Function &function) {
  return any_of(instructions(function), [](Instruction &instruction) {
    return isa<AllocaInst>(instruction) && instruction.getType()->getPointerAddressSpace() == VgprAddressSpace;
  });
}

} // namespace

void verifyDeferredInput(Module &module, ArrayRef<const Pass *> passes) {
  if (!verificationIsDeferred) return;
  for (StringRef name : {"disable-verify", "disable-auto-upgrade-debug-info"})
    if (cl::Option *option = cl::getRegisteredOptions().lookup(name)) option->reset();
  const Triple triple = module.getTargetTriple();
  const bool places = any_of(passes, [](const Pass *pass) { return pass->name == Placement.name; });
  // The rule holds only for AMDGPU. The pipeline verifies again, with the target, once the objects are gone.
  if (places && any_of(module, hasExplicitObject)) module.setTargetTriple(Triple());
  UpgradeDebugInfo(module);
  if (verifyModule(module, &errs()))
    reportFatalUsageError("'" + Twine(module.getModuleIdentifier()) + "': input module cannot be verified");
  module.setTargetTriple(triple);
}

bool printPlacementIfAsked(Module &module, TargetMachine &target, raw_ostream &output) {
  if (!placesOnly) return false;
  runIrPass(Placement, module, target);
  // A function whose object was refused has lost its body.
  if (module.getContext().getDiagHandlerPtr()->HasErrors) return true;
  for (Function &function : module) declareLifetimes(function);
  output << module;
  return true;
}

} // namespace regwave::vgpr
