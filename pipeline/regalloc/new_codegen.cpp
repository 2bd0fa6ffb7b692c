// LLVM 22 has an AMDGPU pipeline for the new pass manager, but it ignores the choice of allocator and has no
// AsmPrinter, and clang and lld cannot start it at all:
//
//   llc -enable-new-pm -filetype=obj kernel.ll    # exits with 0, and writes no bytes
//
// What llc, clang and lld all do is build a legacy pipeline, which a plugin may change. So:
//
// 1. Discard its passes, and begin it with one pass that does steps 2 to 4.
// 2. Have the target build its new pipeline. Keep the IR passes as they are, and complete the machine passes.
// 3. Run that.
// 4. Hand the machine functions to the legacy AsmPrinter, which the host program adds with its own streams.
#include "pipeline/regalloc/new_codegen.h"

#include "pipeline/features.h"
#include "pipeline/framework/analysis_managers.h"
#include "pipeline/framework/expose.h"
#include "pipeline/framework/new_pass_manager.h"
#include "pipeline/plan/apply.h"
#include "pipeline/regalloc/machine_pipeline.h"
#include "pipeline/regalloc/options.h"
#include "pipeline/regalloc/optnone.h"
#include "pipeline/regalloc/repairs.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/CallGraphSCCPass.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/CodeGen/MachineFunctionAnalysis.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/SlotIndexes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace regwave {
namespace {

// Steps 1 and 4 each need a private member.
struct PassSink {
  friend constexpr auto member(PassSink);
};
struct OwnedFunction {
  friend constexpr auto member(OwnedFunction);
};
template struct Expose<PassSink, &TargetPassConfig::PM>;
template struct Expose<OwnedFunction, &MachineFunctionAnalysis::Result::MF>;

void check(Error error) {
  if (error) reportFatalUsageError(std::move(error));
}

bool isOptnone(const Any &unit) {
  if (const auto *function = any_cast<const Function *>(&unit)) return (*function)->hasOptNone();
  if (const auto *function = any_cast<const MachineFunction *>(&unit)) return (*function)->getFunction().hasOptNone();
  const auto *loop = any_cast<const Loop *>(&unit);
  return loop && (*loop)->getHeader()->getParent()->hasOptNone();
}

class Pipeline {
public:
  Pipeline(TargetMachine &target, const Allocators &allocators)
      : builder(&target, PipelineTuningOptions(), std::nullopt, &callbacks), managers(builder), allocators(allocators) {
    for (const Pass *repair : allAllocatorRepairs()) registerNewPass(*repair, builder, &target);
    for (const Pass *pass : ours) {
      registerNewPass(*pass, builder, &target);
      if (pass->stage == Stage::CodeGenStart) check(builder.parsePassPipeline(irPasses, pass->name));
    }
    stockMachinePasses = addStockIrPasses(target);
    for (const Pass *pass : ours)
      if (!positionOf(pass->stage).before.empty()) addBeforeStockPass(*pass, irPasses, builder, target);
  }

  std::string text() { return textOf(irPasses) + ",cgscc(function(" + textOf(machinePassesWith(allocators)) + "))"; }

  void run(Module &module, MachineModuleInfo &machineModule) {
    managers.modules.registerPass([&] { return MachineModuleAnalysis(machineModule); });
    instrument();
    irPasses.run(module, managers.modules);
    skipUnreachableFunctions(module);
    // Stock takes all functions through one group of machine passes before it starts the next, so it allocates a
    // caller before the callee's registers are known. Here each goes through all of them in turn. The legacy call
    // graph gives the order, because within a recursion that decides the code.
    CallGraph graph(module);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
      for (CallGraphNode *node : *component)
        if (Function *function = node->getFunction(); function && !function->isDeclarationForLinker())
          machineModule.insertFunction(*function, compile(*function));
  }

private:
  template <class Printable> std::string textOf(Printable &printable) {
    std::string text;
    raw_string_ostream stream(text);
    printable.printPipeline(stream, [&](StringRef type) {
      const StringRef name = callbacks.getPassNameForClassName(type);
      return name.empty() ? type : name;
    });
    return text;
  }

  /// Returns the machine passes by name. The IR passes stay objects, because their text does not parse back.
  PassNames addStockIrPasses(TargetMachine &target) {
    OpenPassManager<Module> stock;
    CGPassBuilderOption options = getCGPassBuilderOption();
    options.DisableVerify = true;
    raw_null_ostream unused;
    check(target.buildCodeGenPipeline(stock, unused, nullptr, CodeGenFileType::Null, options, &callbacks));
    PassNames names;
    for (auto &pass : stock.Passes) {
      const std::string text = textOf(*pass);
      const StringRef group = StringRef(text).split("machine-function(").second.split(')').first;
      if (group.empty())
        irPasses.Passes.push_back(std::move(pass));
      else
        for (StringRef name : split(group, ',')) names.emplace_back(name);
    }
    return names;
  }

  /// A plan may give a kernel allocators of its own.
  FunctionPassManager &machinePassesWith(const Allocators &chosen) {
    auto &[text, passes] = machinePipelines[chosen];
    if (!text.empty()) return passes;
    const PassNames names = completeMachinePipeline(stockMachinePasses, chosen, ours);
    // Selection takes uniformity only from the cache, and without it takes every value for uniform.
    text = "require<uniformity>,machine-function(" + join(names, ",") + ")";
    check(builder.parsePassPipeline(passes, text));
    return passes;
  }

  void instrument() {
    callbacks.registerShouldRunOptionalPassCallback([this](StringRef type, const Any &unit) {
      return !isOptnone(unit) || !skipsOptnoneFunctions(callbacks.getPassNameForClassName(type));
    });
    // canon-freeze touches no memory but omits to say so, which is fatal in the loop group that stock gives it.
    callbacks.registerAfterPassCallback([this](StringRef type, const Any &, const PreservedAnalyses &preserved) {
      if (callbacks.getPassNameForClassName(type) == "canon-freeze")
        const_cast<PreservedAnalyses &>(preserved).preserve<MemorySSAAnalysis>();
    });
    // postra-machine-sink can move a copy and still keep the slot indexes, if no pass has dropped them since
    // allocation.
    callbacks.registerBeforeNonSkippedPassCallback([this](StringRef type, const Any &unit) {
      if (callbacks.getPassNameForClassName(type) != "postra-machine-sink") return;
      PreservedAnalyses kept = PreservedAnalyses::all();
      kept.abandon<SlotIndexesAnalysis>();
      managers.machineFunctions.invalidate(const_cast<MachineFunction &>(*any_cast<const MachineFunction *>(unit)),
                                           kept);
    });
    printing.registerCallbacks(callbacks);
    timing.registerCallbacks(callbacks);
    if (!getCGPassBuilderOption().VerifyMachineCode.value_or(false)) return;
    callbacks.registerAfterPassCallback([this](StringRef pass, const Any &unit, const PreservedAnalyses &) {
      const auto *function = any_cast<const MachineFunction *>(&unit);
      if (!function) return;
      // Selection leaves operands in the wrong classes until it is finalised, which freezes the reserved registers.
      // Running out of registers is an error already, and must not end a compile in which it was only a trial.
      const MachineFunctionProperties &properties = (*function)->getProperties();
      if ((*function)->getRegInfo().reservedRegsFrozen() && !properties.hasFailsVerification() &&
          !properties.hasFailedRegAlloc())
        (*function)->verify(managers.machineFunctions, ("After " + pass).str().c_str(), &errs());
    });
  }

  /// The IR passes have not prepared these. The linkage keeps the AsmPrinter from asking for their code.
  void skipUnreachableFunctions(Module &module) {
    LazyCallGraph &graph = managers.modules.getResult<LazyCallGraphAnalysis>(module);
    graph.buildRefSCCs();
    for (Function &function : module)
      if (!function.isDeclaration() && !graph.lookup(function))
        function.setLinkage(GlobalValue::AvailableExternallyLinkage);
  }

  /// The result is valid while this object lives, because its calls point at masks that a module analysis owns.
  std::unique_ptr<MachineFunction> compile(Function &function) {
    machinePassesWith(plannedAllocators(function, allocators)).run(function, managers.functions);
    auto compiled = std::move(managers.functions.getResult<MachineFunctionAnalysis>(function).*member(OwnedFunction()));
    managers.machineFunctions.clear();
    managers.functions.clear(function, function.getName());
    return compiled;
  }

  PassInstrumentationCallbacks callbacks;
  PrintIRInstrumentation printing;
  TimePassesHandler timing;
  PassBuilder builder;
  AnalysisManagers managers;
  OpenPassManager<Module> irPasses;
  const Allocators allocators;
  const std::vector<const Pass *> ours = enabledPasses();
  PassNames stockMachinePasses;
  /// Each with its text, into which the allocators keep pointing.
  std::map<Allocators, std::pair<std::string, FunctionPassManager>> machinePipelines;
};

class RunPipeline : public ModulePass {
public:
  RunPipeline(TargetMachine &target, const Allocators &allocators) : ModulePass(id), pipeline(target, allocators) {}

  StringRef getPassName() const override { return "New pass manager's code generation"; }

  void getAnalysisUsage(AnalysisUsage &usage) const override { usage.addRequired<MachineModuleInfoWrapperPass>(); }

  bool runOnModule(Module &module) override {
    MachineModuleInfo &machineModule = getAnalysis<MachineModuleInfoWrapperPass>().getMMI();
    if (any_of(module, [&](const Function &function) { return machineModule.getMachineFunction(function); }))
      reportFatalUsageError("the new pass manager's pipeline starts from IR; for MIR, use the legacy one");
    pipeline.run(module, machineModule);
    return true;
  }

private:
  static inline char id;
  Pipeline pipeline;
};

struct DiscardingPassManager : legacy::PassManagerBase {
  void add(llvm::Pass *pass) override { delete pass; }
};

void refuseLegacyOptions(const TargetMachine &target) {
  for (const Phase &phase : Phases)
    if (hasLegacyAllocatorOption(phase))
      reportFatalUsageError("-" + phase.filter + "-regalloc is for the legacy pass manager; with the new one, type -" +
                            phase.filter + "-regalloc-npm");
  if (getCGPassBuilderOption().EnableGlobalISelOption.value_or(target.Options.EnableGlobalISel != 0))
    reportFatalUsageError("LLVM 22 has GlobalISel only in the legacy pass manager; drop -global-isel, or the options "
                          "that ask for the new one");
  if (TargetPassConfig::hasLimitedCodeGenPipeline())
    reportFatalUsageError("the new pass manager's pipeline runs only whole; instead of -" +
                          Twine(TargetPassConfig::getLimitedCodeGenPipelineReason()) + ", type -print-after=PASS");
}

} // namespace

void useNewPassManager(legacy::PassManagerBase &manager, TargetPassConfig &config, const Allocators &allocators) {
  auto &target = config.getTM<TargetMachine>();
  refuseLegacyOptions(target);
  printPipelineIfAsked(target, allocators);

  static DiscardingPassManager discard;
  config.*member(PassSink()) = &discard;
  manager.add(new RunPipeline(target, allocators));
  // The AsmPrinter adds up the resources of callees, so it must see them first.
  manager.add(new DummyCGSCCPass);
}

bool printPipelineIfAsked(TargetMachine &target, const Allocators &allocators) {
  if (PrintPipelinePasses) outs() << Pipeline(target, allocators).text() << '\n';
  return PrintPipelinePasses;
}

} // namespace regwave
