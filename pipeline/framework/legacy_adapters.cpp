#include "pipeline/framework/legacy_adapters.h"

#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/expose.h"
#include "pipeline/framework/machine_analyses.h"
#include "pipeline/framework/new_pass_manager.h"
#include "pipeline/framework/overrides.h"
#include "pipeline/framework/selector.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"

#include <atomic>

namespace regwave {
namespace {

/// The legacy pass manager knows a pass by the address of a char, and makes one through a constructor that takes no
/// arguments. So each pass takes a slot, and each slot has a constructor of its own.
struct Slot {
  char id;
  const Pass *pass;
  std::optional<llvm::PassInfo> info;
  /// The ID of the stock pass that this one waits for, if it is enabled and has to see that pass being added.
  std::atomic<llvm::AnalysisID> awaited;
};
constexpr size_t MaxPasses = 128;
// Constant initialisation, because passes are registered while the plugin loads.
constinit std::array<Slot, MaxPasses> slots{};

class IrAdapter : public llvm::ModulePass {
public:
  explicit IrAdapter(Slot &slot) : ModulePass(slot.id), pass(*slot.pass) {}

  // IR analyses come from a manager of our own. Asked for this early, the legacy one builds them on a TTI without a
  // target, and the whole back end then takes every value for uniform.
  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override { usage.addRequired<llvm::TargetPassConfig>(); }

  bool runOnModule(llvm::Module &module) override {
    return runIrPass(pass, module, getAnalysis<llvm::TargetPassConfig>().getTM<llvm::TargetMachine>());
  }

private:
  const regwave::Pass &pass;
};

class MachineAdapter : public llvm::MachineFunctionPass {
public:
  explicit MachineAdapter(Slot &slot)
      : MachineFunctionPass(slot.id), run(std::get<OnMachineFunction>(slot.pass->run)),
        position(positionOf(slot.pass->stage)) {}

  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
    if (position.hasLiveIntervals) usage.addRequired<llvm::LiveIntervalsWrapperPass>();
    if (position.keepsAnalyses) usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(llvm::MachineFunction &function) override {
    MachineAnalyses analyses(
        function, position.hasLiveIntervals ? &getAnalysis<llvm::LiveIntervalsWrapperPass>().getLIS() : nullptr);
    return run(function, analyses);
  }

private:
  OnMachineFunction run;
  StagePosition position;
};

template <size_t Index> llvm::Pass *createAdapter() {
  Slot &slot = slots[Index];
  if (slot.pass->isMachinePass()) return new MachineAdapter(slot);
  return new IrAdapter(slot);
}

constexpr auto Constructors = []<size_t... Indices>(std::index_sequence<Indices...>) {
  return std::array{createAdapter<Indices>...};
}(std::make_index_sequence<MaxPasses>());

/// Unlike adding to the pass manager, the protected addPass obeys -start-after and -stop-after.
struct OpenPassConfig : llvm::TargetPassConfig {
  static void add(TargetPassConfig &config, llvm::AnalysisID id) {
    llvm::AnalysisID (TargetPassConfig::*addById)(llvm::AnalysisID) = &OpenPassConfig::addPass;
    (config.*addById)(id);
  }
};

struct Manager {
  friend constexpr auto member(Manager);
};
template struct Expose<Manager, &llvm::TargetPassConfig::PM>;

/// TargetPassConfig can only insert after a pass, and never shows the pass itself.
void addWatchfully(llvm::PassManagerBase &manager, llvm::Pass *added) {
  constexpr auto Add = &llvm::PassManagerBase::add;
  for (const Slot &slot : slots) {
    if (slot.awaited != added->getPassID()) continue;
    if (const auto *run = std::get_if<OnSelector>(&slot.pass->run))
      (*run)(selectorOf(*added));
    else
      stock<Add>(manager, slot.info->createPass());
  }
  stock<Add>(manager, added);
}

} // namespace

void registerLegacyPass(const Pass &pass) {
  static size_t used = 0;
  if (used == slots.size()) llvm::reportFatalInternalError("regwave has more passes than legacy slots");
  Slot &slot = slots[used];
  slot.pass = &pass;
  const auto constructor = Constructors[used++];
  if (std::holds_alternative<OnSelector>(pass.run)) return;
  slot.info.emplace(pass.name, pass.name, &slot.id, constructor, /*isCFGOnly=*/false, /*is_analysis=*/false);
  llvm::PassRegistry::getPassRegistry()->registerPass(*slot.info);
}

void addLegacyPass(const Pass &pass, llvm::TargetPassConfig &config) {
  const StagePosition position = positionOf(pass.stage);
  if (std::holds_alternative<OnMachineFunction>(pass.run)) {
    config.insertPass(legacyPassNamed(position.after), legacyPassNamed(pass.name));
  } else if (pass.stage == Stage::CodeGenStart) {
    OpenPassConfig::add(config, legacyPassNamed(pass.name));
  } else {
    std::ranges::find(slots, &pass, &Slot::pass)->awaited =
        legacyPassNamed(pass.isMachinePass() ? position.after : position.before);
    overrideVirtual<&llvm::PassManagerBase::add, addWatchfully>(*(config.*member(Manager())));
  }
}

} // namespace regwave
