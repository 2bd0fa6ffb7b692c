// The fast allocator was written for -O0 and for one phase. Elsewhere it miscompiles in four ways.
//
// 1. It takes a copy within one tuple for a copy of a register to itself, if the tuple belongs to a later phase:
//
//      %0.sub2 = COPY %0.sub3                        ; deleted
//
// 2. It frees a tuple at a definition that leaves the other parts undefined, even if that is tied to a use:
//
//      undef %0.sub0 = V_FMAC_F32 %1, %2, %0.sub0    ; the two %0 get different registers
//
// 3. It does not spill an undefined value, such as a lane mask has before its loop. The VGPR that takes the spills is
//    then first used in the loop, where LLVM declares it undefined on every trip.
//
// 4. The whole-wave phase confines its allocator by reserving all other VGPRs. The fast allocator drops the live
//    intervals, so they are computed again while that reservation stands, and those of reserved registers show no
//    uses. The VGPR phase then takes the register of an incoming argument for free.
//
// One pass rewrites the first three shapes before allocation. Another refreshes the reserved set after the whole-wave
// phase, and has the intervals computed once more.
#include "pipeline/regalloc/repairs.h"

#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/legacy_adapters.h"
#include "pipeline/regalloc/options.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"

using namespace llvm;

namespace regwave {
namespace {

/// A copy with a third operand is never deleted. Vector copies get this one later anyway.
bool guardCopyWithinTuple(MachineInstr &instruction) {
  if (!instruction.isCopy() || instruction.getNumOperands() != 2) return false;
  const MachineOperand &to = instruction.getOperand(0), &from = instruction.getOperand(1);
  if (to.getReg() != from.getReg() || to.getSubReg() == from.getSubReg()) return false;
  const MCRegister exec = AmdgpuNames::of(*instruction.getMF()).reg("EXEC");
  instruction.addOperand(MachineOperand::CreateReg(exec, /*isDef=*/false, /*isImp=*/true));
  return true;
}

/// The tuple is live into the instruction in any case, so keeping its other parts costs nothing.
bool guardTiedDefinitions(MachineInstr &instruction) {
  bool changed = false;
  for (MachineOperand &definition : instruction.all_defs()) {
    if (!definition.isTied() || !definition.isUndef()) continue;
    if (instruction.getOperand(instruction.findTiedOperandIdx(definition.getOperandNo())).isUndef()) continue;
    definition.setIsUndef(false);
    changed = true;
  }
  return changed;
}

/// KILL emits no code either, but what it defines is spilled.
bool guardUndefinedScalar(MachineInstr &instruction) {
  if (!instruction.isImplicitDef()) return false;
  const MachineFunction &function = *instruction.getMF();
  const MachineRegisterInfo &registers = function.getRegInfo();
  const Register value = instruction.getOperand(0).getReg();
  if (!value.isVirtual() || registers.hasOneDef(value)) return false;
  if (registers.getTargetRegisterInfo()->getRegClassName(registers.getRegClass(value))[0] != 'S') return false;
  instruction.setDesc(function.getSubtarget().getInstrInfo()->get(TargetOpcode::KILL));
  return true;
}

bool guardSubregisters(MachineFunction &function, MachineAnalyses &) {
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block.instrs()) {
      changed |= guardCopyWithinTuple(instruction);
      changed |= guardTiedDefinitions(instruction);
      changed |= guardUndefinedScalar(instruction);
    }
  return changed;
}

/// Reporting a change at this stage is what drops the intervals.
bool releaseReservedRegisters(MachineFunction &function, MachineAnalyses &) {
  function.getRegInfo().freezeReservedRegs();
  return true;
}

/// At -O0 a divergent region ends in a block whose terminator restores EXEC. Greedy may spill a VGPR ahead of that, and
/// so lose the lanes that are still off. It spills after the same instruction if that is no terminator.
bool restoreExecEarly(MachineFunction &function, MachineAnalyses &) {
  const AmdgpuNames &names = AmdgpuNames::of(function);
  for (const StringRef name : {"S_OR_B32", "S_OR_B64"}) {
    const unsigned terminator = names.opcode((name + "_term").str());
    for (MachineBasicBlock &block : function)
      if (const auto first = block.getFirstTerminator(); first != block.end() && first->getOpcode() == terminator)
        first->setDesc(function.getSubtarget().getInstrInfo()->get(names.opcode(name)));
  }
  // The operands are the same, so every analysis still holds.
  return false;
}

/// At -O0 the legacy pipeline never rewrites what greedy or basic assigns, and crashes further on.
bool refuseUnrewrittenAllocator(MachineFunction &, MachineAnalyses &) {
  reportFatalUsageError("at -O0 the legacy pass manager has only the fast allocator; type -O1 or higher, or choose "
                        "greedy with an option such as -vgpr-regalloc-npm=greedy");
}

constexpr Pass RefuseUnrewrittenAllocator{"regwave-refuse-allocator", Stage::BeforeVgprAllocation,
                                          refuseUnrewrittenAllocator};

} // namespace

constinit const Pass GuardSubregisters{"regwave-guard-subregs", Stage::BeforeAllocation, guardSubregisters};
constinit const Pass ReleaseReservedRegisters{"regwave-release-reserved-regs", Stage::BeforeVgprAllocation,
                                              releaseReservedRegisters};
constinit const Pass RestoreExecEarly{"regwave-restore-exec-early", Stage::BeforeVgprAllocation, restoreExecEarly};

void registerLegacyRepairs() {
  registerLegacyPass(GuardSubregisters);
  registerLegacyPass(ReleaseReservedRegisters);
  registerLegacyPass(RefuseUnrewrittenAllocator);
}

void addLegacyRepairs(TargetPassConfig &config) {
  // The options' values are private to the target, so this goes by their presence.
  if (none_of(Phases, hasLegacyAllocatorOption)) return;
  if (config.getOptLevel() != CodeGenOptLevel::None) {
    addLegacyPass(GuardSubregisters, config);
    if (any_of(Phases, [](const Phase &phase) { return phase.confinesAllocator && hasLegacyAllocatorOption(phase); }))
      addLegacyPass(ReleaseReservedRegisters, config);
    return;
  }
  for (StringRef allocator : {"greedy", "regallocbasic"})
    config.insertPass(legacyPassNamed(allocator), legacyPassNamed(RefuseUnrewrittenAllocator.name));
}

} // namespace regwave
