#include "pipeline/vgpr_arrays/trial.h"

#include "pipeline/vgpr_arrays/object.h"
#include "target/function_resources.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace regwave::vgpr {
namespace {

constexpr StringLiteral TrialFlag = "regwave.trial";

/// Keeps the figures of -Rpass-analysis=kernel-resource-usage, and lets nothing through to the user.
struct Listener : DiagnosticHandler {
  bool isAnalysisRemarkEnabled(StringRef pass) const override { return pass == "kernel-resource-usage"; }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
    if (const auto *remark = dyn_cast<DiagnosticInfoOptimizationBase>(&diagnostic))
      for (const auto &argument : remark->getArgs())
        if (unsigned value;
            isAnalysisRemarkEnabled(remark->getPassName()) && !StringRef(argument.Val).getAsInteger(10, value))
          figures[argument.Key] = value;
    return true;
  }

  StringMap<unsigned> figures;
};

SetVector<const Function *> withCallees(const Function &kernel) {
  SetVector<const Function *> functions;
  functions.insert(&kernel);
  for (size_t next = 0; next < functions.size(); ++next)
    for (const Instruction &instruction : instructions(functions[next]))
      if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
        functions.insert(call->getCalledFunction());
  return functions;
}

/// In a context of its own, so that the trial's diagnostics and remarks stay apart from the user's.
std::unique_ptr<Module> copyOf(const Function &kernel, LLVMContext &context) {
  const auto needed = withCallees(kernel);
  ValueToValueMapTy copies;
  const auto clone = CloneModule(*kernel.getParent(), copies, [&](const GlobalValue *global) {
    return isa<GlobalVariable>(global) || needed.contains(dyn_cast<Function>(global));
  });
  clone->addModuleFlag(Module::Max, TrialFlag, 1);
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*clone, stream);
  return cantFail(parseBitcodeFile(MemoryBufferRef(bitcode, TrialFlag), context));
}

/// With a target machine of its own, because a pipeline leaves its sections in the one that it runs on.
void compile(Module &module, const TargetMachine &like) {
  const std::unique_ptr<TargetMachine> target(like.getTarget().createTargetMachine(
      like.getTargetTriple(), like.getTargetCPU(), like.getTargetFeatureString(), like.Options,
      like.getRelocationModel(), like.getCodeModel(), like.getOptLevel()));
  raw_null_ostream nowhere;
  legacy::PassManager passes;
  if (!target->addPassesToEmitFile(passes, nowhere, nullptr, CodeGenFileType::AssemblyFile)) passes.run(module);
}

/// The remark promises some waves that the hardware does not give, but only it knows of "amdgpu-waves-per-eu".
unsigned occupancyOf(const Function &kernel, const TargetMachine &target, const StringMap<unsigned> &figures) {
  const TargetSubtargetInfo &subtarget = *target.getSubtargetImpl(kernel);
  const Gpu *gpu = findGpu(subtarget.getCPU());
  if (!gpu) return figures.lookup("Occupancy");
  ResourceUse use = resourcesOf(kernel, subtarget, *gpu);
  use.vectorRegisters = vectorRegisters(figures.lookup("NumVGPR"), figures.lookup("NumAGPR"));
  use.sgprs = figures.lookup("NumSGPR");
  use.ldsBytes = figures.lookup("BytesLDS");
  return std::min(occupancy(*gpu, use).waves, figures.lookup("Occupancy"));
}

} // namespace

std::optional<Trial> tryCompiling(Function &kernel, const TargetMachine &target, ArrayRef<AllocaInst *> promoted) {
  LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<Listener>());
  const auto &listener = *static_cast<const Listener *>(context.getDiagHandlerPtr());
  const std::unique_ptr<Module> module = copyOf(kernel, context);

  SmallVector<std::pair<AllocaInst *, WeakVH>> allocas;
  for (auto [original, copy] : zip_equal(instructions(kernel), instructions(module->getFunction(kernel.getName())))) {
    auto *alloca = dyn_cast<AllocaInst>(&original);
    if (alloca) allocas.emplace_back(alloca, &copy);
    if (is_contained(promoted, alloca)) promote(cast<AllocaInst>(copy));
  }
  compile(*module, target);

  const StringMap<unsigned> &figures = listener.figures;
  if (listener.HasErrors || figures.lookup("Occupancy") == 0) return std::nullopt;
  Trial trial{figures.lookup("NumVGPR"),
              figures.lookup("VGPRSpill"),
              figures.lookup("SGPRSpill"),
              occupancyOf(kernel, target, figures),
              {}};
  for (const auto &[original, copy] : allocas)
    if (copy && !copy->use_empty()) trial.inScratch.insert(original);
  return trial;
}

bool isTrial(const Module &module) { return module.getModuleFlag(TrialFlag); }

} // namespace regwave::vgpr
