// What a regwave pass is: a plain function, and the stage of code generation at which it runs.
//
// A pass knows no pass manager. It gets a row in pipeline/features.cpp, and the adapters beside this file run it under
// either one. It returns whether it changed anything, and reports failures through LLVMContext::diagnose. With
// -fgpu-rdc the linker generates code on several threads, so a pass keeps no state between calls.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <variant>

namespace llvm {
class Function;
class MachineFunction;
class Module;
class SelectionDAGISel;
class TargetMachine;
template <class IRUnit, class... ExtraArguments> class AnalysisManager;
using FunctionAnalysisManager = AnalysisManager<Function>;
} // namespace llvm

namespace regwave {

class MachineAnalyses;

/// IR passes ask the manager for what they need, such as UniformityInfoAnalysis. It has the target's TTI. A pass that
/// changes a function and then asks again must invalidate in between.
using OnModule = bool (*)(llvm::Module &, const llvm::TargetMachine &, llvm::FunctionAnalysisManager &);
/// Called for each function that has a body.
using OnFunction = bool (*)(llvm::Function &, const llvm::TargetMachine &, llvm::FunctionAnalysisManager &);
using OnMachineFunction = bool (*)(llvm::MachineFunction &, MachineAnalyses &);
/// Called once, while the pipeline is built, so that it can override functions of the selector.
using OnSelector = void (*)(llvm::SelectionDAGISel &);

enum class Stage {
  CodeGenStart,             ///< Optimised IR that the back end has not yet seen.
  Selection,                ///< Within SelectionDAG. The only stage for OnSelector.
  AfterSelection,           ///< Machine code in SSA form.
  AfterControlFlowLowering, ///< No PHIs are left, and writes of EXEC are explicit.
  BeforeScheduling,         ///< After coalescing, with live intervals. Absent at -O0.
  AtScheduling,             ///< Later still: the scheduler is the next to see the code. Absent at -O0.
  AfterScheduling,          ///< The order, and so the pressure, is what the allocators will see. Absent at -O0.
  BeforeAllocation,         ///< Scheduled, with live intervals. All registers are still virtual.
  AfterSgprSpills,          ///< SGPRs are allocated, and their spills are writes to lanes of VGPRs.
  BeforeVgprAllocation,     ///< SGPRs and whole-wave VGPRs are allocated.
  AfterAllocation,          ///< All registers are physical. Spills and copies are not yet expanded.
  BeforeWaitInsertion,      ///< Registers and order are final, but waits and hazards are yet to be handled.
  AfterFences,              ///< Fences and atomics have become cache operations, and waits that LLVM may yet drop.
  AfterCounterWaits,        ///< Waits for memory are in place. Clauses and wait states are not.
  AfterWaitInsertion,       ///< Waits and wait states are in place.
};

/// Where a machine stage lies in LLVM's pipeline.
struct StagePosition {
  llvm::StringRef after; ///< The stock pass that it follows, which has this name under both pass managers.
  bool hasLiveIntervals; ///< MachineAnalyses::liveIntervals() may be called.
  /// Stock's analyses are kept across the stage, so that an idle pass cannot change the code. Passes there leave the
  /// control-flow graph alone and keep live intervals up to date.
  bool keepsAnalyses;
  llvm::StringRef before; ///< Only for an IR pass: the stock pass that follows it.
};

constexpr StagePosition positionOf(Stage stage) {
  switch (stage) {
  case Stage::CodeGenStart: break;
  case Stage::Selection: return {.after = "amdgpu-isel"};
  case Stage::AfterSelection: return {.after = "finalize-isel", .keepsAnalyses = true};
  case Stage::AfterControlFlowLowering: return {.after = "si-lower-control-flow", .keepsAnalyses = true};
  case Stage::BeforeScheduling:
    return {.after = "rename-independent-subregs", .hasLiveIntervals = true, .keepsAnalyses = true};
  case Stage::AtScheduling:
    return {.after = "amdgpu-rewrite-partial-reg-uses", .hasLiveIntervals = true, .keepsAnalyses = true};
  case Stage::AfterScheduling: return {.after = "machine-scheduler", .hasLiveIntervals = true, .keepsAnalyses = true};
  case Stage::BeforeAllocation: return {.after = "amdgpu-pre-ra-long-branch-reg", .hasLiveIntervals = true};
  case Stage::AfterSgprSpills:
    return {.after = "si-lower-sgpr-spills", .hasLiveIntervals = true, .keepsAnalyses = true};
  case Stage::BeforeVgprAllocation: return {.after = "amdgpu-reserve-wwm-regs"};
  case Stage::AfterAllocation: return {.after = "si-fix-vgpr-copies"};
  case Stage::BeforeWaitInsertion: return {.after = "fentry-insert"};
  case Stage::AfterFences: return {.after = "si-memory-legalizer", .keepsAnalyses = true};
  case Stage::AfterCounterWaits: return {.after = "si-insert-waitcnts", .keepsAnalyses = true};
  case Stage::AfterWaitInsertion: return {.after = "post-RA-hazard-rec", .keepsAnalyses = true};
  }
  return {};
}

/// A stage, or a position that no stage has.
struct Place {
  constexpr Place(Stage stage) : position(positionOf(stage)) {}
  constexpr explicit Place(StagePosition position) : position(position) {}

  bool operator==(const Place &other) const {
    return position.after == other.position.after && position.before == other.position.before;
  }

  StagePosition position;
};

/// For a repair that must stand next to the stock machine pass that it mends. It runs after each run of that pass, and
/// not at all where the optimisation level leaves that out.
constexpr Place afterPass(llvm::StringRef stockPass) {
  return Place(StagePosition{.after = stockPass, .hasLiveIntervals = false, .keepsAnalyses = true});
}

/// For an OnFunction repair that must see IR exactly as the stock pass that it mends will.
constexpr Place beforePass(llvm::StringRef stockPass) { return Place(StagePosition{.before = stockPass}); }

constexpr StagePosition positionOf(const Place &place) { return place.position; }

struct Pass {
  llvm::StringRef name; ///< As typed after -print-after=, -stop-after= and -run-pass=.
  Place stage;
  std::variant<OnModule, OnFunction, OnMachineFunction, OnSelector> run;

  bool isMachinePass() const { return !positionOf(stage).after.empty(); }
};

} // namespace regwave
