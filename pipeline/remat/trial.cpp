#include "pipeline/remat/trial.h"

#include "pipeline/features.h"
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/analysis_managers.h"
#include "pipeline/framework/isolation.h"
#include "pipeline/framework/new_pass_manager.h"
#include "pipeline/remat/function_copy.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace regwave::remat {
namespace {

// Stock's passes after the scheduler, as far as they decide registers and scratch.
constexpr StringLiteral Preparing =
    "amdgpu-pre-ra-optimizations,si-wqm,si-optimize-exec-masking-pre-ra,si-form-memory-clauses";
constexpr StringLiteral PreparingAtO1 = "si-wqm,si-optimize-exec-masking-pre-ra";
constexpr StringLiteral Allocating =
    "amdgpu-pre-ra-long-branch-reg,"
    "greedy<sgpr>,virt-reg-rewriter<no-clear-vregs>,stack-slot-coloring,si-lower-sgpr-spills,si-pre-allocate-wwm-regs,"
    "greedy<wwm>,si-lower-wwm-copies,virt-reg-rewriter<no-clear-vregs>,amdgpu-reserve-wwm-regs,"
    "greedy<vgpr>,amdgpu-rewrite-agpr-copy-mfma,virt-reg-rewriter,stack-slot-coloring,prolog-epilog";

/// The trial keeps its own attributes from one run to the next.
bool failsOn(Trial &trial, MachineFunctionPassManager &passes, MachineFunctionAnalysisManager &manager) {
  Function &source = trial.copy->getFunction();
  return failsInIsolation(source, [&] {
    source.setAttributes(trial.attributes);
    passes.run(*trial.copy, manager);
    trial.attributes = source.getAttributes();
  });
}

Allocation measure(const MachineFunction &function, const Budget &budget) {
  const AmdgpuNames &names = AmdgpuNames::of(function);
  const TargetRegisterInfo &info = *function.getSubtarget().getRegisterInfo();
  const unsigned scalarSpill = names.opcode("SI_SPILL_S32_TO_VGPR");
  const MachineFrameInfo &frame = function.getFrameInfo();
  Allocation allocation{.scratchBytes = frame.getStackSize()};
  for (int object = 0; object < frame.getObjectIndexEnd(); ++object)
    allocation.spillsVectors |= !frame.isDeadObjectIndex(object) && frame.isSpillSlotObjectIndex(object);
  BitVector used(info.getNumRegs());
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instruction : block.instrs()) {
      allocation.scalarSpills += instruction.getOpcode() == scalarSpill;
      for (const MachineOperand &operand : instruction.operands())
        if (operand.isReg() && operand.getReg().isPhysical()) used.set(operand.getReg());
    }
  // Names are such as SGPR7, VGPR4_VGPR5 and VGPR2_HI16.
  auto countOf = [&](StringRef prefix) {
    unsigned count = 0;
    for (unsigned reg : used.set_bits()) {
      unsigned last = 0;
      if (StringRef name = info.getName(reg); name.starts_with(prefix))
        if (name = name.rsplit(prefix).second; !name.consumeInteger(10, last)) count = std::max(count, last + 1);
    }
    return count;
  };
  allocation.registers[Scalar] = countOf("SGPR");
  allocation.registers[Vector] = vectorRegisters(countOf("VGPR"), countOf("AGPR"));
  allocation.waves = budget.wavesWith(allocation.registers);
  return allocation;
}

} // namespace

struct Trials::Pipeline {
  explicit Pipeline(const TargetMachine &target) : builder(const_cast<TargetMachine *>(&target)), managers(builder) {
    for (Stage stage : {Stage::AtScheduling, Stage::AfterScheduling}) {
      parse(scheduling, positionOf(stage).after);
      addOurs(stage);
    }
    parse(allocating, target.getOptLevel() == CodeGenOptLevel::Less ? PreparingAtO1 : Preparing);
    parse(allocating, Allocating);
  }

  void addOurs(Stage stage) {
    for (const Pass *pass : enabledPasses()) {
      if (pass->stage != stage) continue;
      registerNewPass(*pass, builder, /*target=*/nullptr);
      parse(scheduling, pass->name);
    }
  }

  void parse(MachineFunctionPassManager &passes, StringRef text) {
    if (llvm::Error error = builder.parsePassPipeline(passes, text)) reportFatalUsageError(std::move(error));
  }

  PassBuilder builder;
  AnalysisManagers managers;
  MachineFunctionPassManager scheduling, allocating;
};

Trials::Trials(MachineFunction &function, const LiveIntervals &intervals, const Budget &budget)
    : function(function), intervals(intervals), budget(budget) {}

Trials::~Trials() = default;

Trial Trials::schedule(function_ref<void(MachineFunction &, LiveIntervals &)> edit) {
  if (!pipeline) pipeline = std::make_unique<Pipeline>(function.getTarget());
  MachineFunctionAnalysisManager &manager = pipeline->managers.machineFunctions;
  auto liveIntervalsOf = [&](MachineFunction &copy) -> LiveIntervals & {
    return manager.getResult<LiveIntervalsAnalysis>(copy);
  };
  FunctionCopy fresh(function, intervals);
  const std::shared_ptr<MachineFunction> copy(fresh.function.release(), [&manager](MachineFunction *done) {
    manager.clear(*done, done->getName());
    delete done;
  });
  fresh.matchIntervals(liveIntervalsOf(*copy));
  edit(*copy, liveIntervalsOf(*copy));
  Trial trial{copy, function.getFunction().getAttributes()};
  failsOn(trial, pipeline->scheduling, manager);
  trial.peak = LivePressure(*copy, liveIntervalsOf(*copy)).peak();
  return trial;
}

std::optional<Allocation> Trials::allocate(Trial &trial) {
  if (failsOn(trial, pipeline->allocating, pipeline->managers.machineFunctions)) return std::nullopt;
  return measure(*trial.copy, budget);
}

} // namespace regwave::remat
