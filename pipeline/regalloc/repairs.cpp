// The fast allocator was written for -O0 and for one phase. Elsewhere it miscompiles in five ways.
//
// 1. It takes a copy within one tuple for a copy of a register to itself, if the tuple belongs to a later phase:
//
//      %0.sub2 = COPY %0.sub3                        ; deleted
//
// 2. It frees a tuple at a definition that leaves the other parts undefined, even if that is tied to a use:
//
//      undef %0.sub0 = V_FMAC_F32 %1, %2, %0.sub0    ; the two %0 get different registers
//
//    It does the same where the tied use is undefined, which only the machine verifier minds.
//
// 3. It does not spill an undefined value, such as a lane mask has before its loop. The VGPR that takes the spills is
//    then first used in the loop, where LLVM declares it undefined on every trip.
//
// 4. It takes a value for local if all its uses are in the block in hand. So it drops a definition that reaches them
//    around a loop of several blocks, unless it has met the definition ahead of the loop first.
//
// 5. The whole-wave phase confines its allocator by reserving all other VGPRs. The fast allocator drops the live
//    intervals, so they are computed again while that reservation stands, and those of reserved registers show no
//    uses. The VGPR phase then takes the register of an incoming argument for free.
//
// One pass rewrites the first four shapes before allocation. Another refreshes the reserved set after the whole-wave
// phase, and has the intervals computed once more. tuples.cpp mends three further faults.
#include "pipeline/regalloc/repairs.h"

#include "pipeline/features.h"
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/legacy_adapters.h"
#include "pipeline/framework/liveness.h"
#include "pipeline/framework/machine_analyses.h"
#include "pipeline/framework/opcode_name.h"
#include "pipeline/regalloc/options.h"
#include "pipeline/regalloc/tuples.h"
#include "pipeline/repairs/allocation/fallback.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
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

/// A defined use, even of IMPLICIT_DEF, keeps the register from being freed.
bool guardUndefinedTiedUses(MachineInstr &instruction) {
  bool changed = false;
  for (MachineOperand &use : instruction.all_uses()) {
    if (!use.isTied() || !use.isUndef() || !use.getReg().isVirtual() || instruction.isInsideBundle()) continue;
    if (instruction.getOperand(instruction.findTiedOperandIdx(use.getOperandNo())).readsReg()) continue;
    if (!instruction.readsVirtualRegister(use.getReg()))
      BuildMI(*instruction.getParent(), instruction, instruction.getDebugLoc(),
              instruction.getMF()->getSubtarget().getInstrInfo()->get(TargetOpcode::IMPLICIT_DEF), use.getReg());
    use.setIsUndef(false);
    changed = true;
  }
  return changed;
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

/// Left as it is, such a KILL would be deleted if it followed a clause, and the verifier would miss the definition.
bool restoreUndefinedScalars(MachineFunction &function, MachineAnalyses &) {
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block)
      if (instruction.isKill() && instruction.all_uses().empty() && !instruction.all_defs().empty()) {
        instruction.setDesc(function.getSubtarget().getInstrInfo()->get(TargetOpcode::IMPLICIT_DEF));
        changed = true;
      }
  return changed;
}

/// A fast phase has the live intervals computed afresh. That can lose the other parts of a tuple within a loop in which
/// only one part is declared undefined, and can find a tuple to be in unconnected pieces.
bool prepareForFreshIntervals(MachineFunction &function, LiveIntervals &intervals) {
  MachineRegisterInfo &registers = function.getRegInfo();
  bool changed = false;
  for (const unsigned index : seq(registers.getNumVirtRegs())) {
    const Register value = Register::index2VirtReg(index);
    auto restarts = make_filter_range(registers.def_operands(value), std::mem_fn(&MachineOperand::isUndef));
    if (restarts.empty() || registers.hasOneDef(value)) continue;
    for (MachineOperand &restart : restarts)
      if (restart.getParent()->isImplicitDef()) restart.setSubReg(0), restart.setIsUndef(false);
    recomputeAndSplit(value, function, intervals);
    changed = true;
  }
  return changed;
}

/// An undefined use in a later block shows that the value is not local, and costs nothing.
bool guardValuesAroundLoops(MachineFunction &function, const LiveIntervals &intervals) {
  const MachineRegisterInfo &registers = function.getRegInfo();
  bool changed = false;
  for (const unsigned index : seq(registers.getNumVirtRegs())) {
    const Register value = Register::index2VirtReg(index);
    if (registers.def_empty(value) || registers.hasOneDef(value) || registers.use_nodbg_empty(value)) continue;
    const auto blocksOf = [](auto instructions) {
      return to_vector(map_range(instructions, [](MachineInstr &each) { return each.getParent(); }));
    };
    const auto uses = blocksOf(registers.use_nodbg_instructions(value));
    const auto definitions = blocksOf(registers.def_instructions(value));
    const auto [first, last] =
        std::ranges::minmax(definitions, {}, [&](MachineBasicBlock *block) { return intervals.getMBBStartIdx(block); });
    if (first == last || !all_equal(uses) || uses.front() != first) continue;
    BuildMI(*last, last->getFirstTerminator(), DebugLoc(),
            function.getSubtarget().getInstrInfo()->get(TargetOpcode::KILL))
        .addReg(value, RegState::Undef);
    changed = true;
  }
  return changed;
}

bool guardSubregisters(MachineFunction &function, MachineAnalyses &analyses) {
  bool changed = prepareForFreshIntervals(function, analyses.liveIntervals());
  changed |= guardValuesAroundLoops(function, analyses.liveIntervals());
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block.instrs()) {
      changed |= guardCopyWithinTuple(instruction);
      changed |= guardUndefinedTiedUses(instruction);
      changed |= guardTiedDefinitions(instruction);
      changed |= guardUndefinedScalar(instruction);
    }
  return changed;
}

/// Lowering the spills may give back the SGPRs that were reserved for copies of EXEC. Intervals that are computed at
/// this point still show no uses of them, which the verifier refuses where the function saves them for its caller.
bool forgetReleasedSgprs(MachineFunction &function, MachineAnalyses &analyses) {
  const BitVector reserved = function.getSubtarget().getRegisterInfo()->getReservedRegs(function);
  for (const auto &liveIn : function.front().liveins())
    if (function.getRegInfo().isReserved(liveIn.PhysReg) && !reserved[liveIn.PhysReg])
      analyses.liveIntervals().removeAllRegUnitsForPhysReg(liveIn.PhysReg);
  return false;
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

/// Only -O0 has copies that nothing reads. Greedy would make one a reload, and forget that its result is dead.
bool dropDeadCopies(MachineFunction &function, MachineAnalyses &) {
  MachineRegisterInfo &registers = function.getRegInfo();
  bool changed = false;
  for (MachineBasicBlock *block : post_order(&function))
    for (MachineInstr &copy : make_early_inc_range(reverse(*block))) {
      if (!copy.isFullCopy() || !copy.getOperand(0).getReg().isVirtual() || !copy.isDead(registers)) continue;
      copy.eraseFromParent();
      changed = true;
    }
  return changed;
}

/// An index that differs by lane is served by a loop, which at -O0 copies the vector at its top, and back for the lanes
/// that it has served. Greedy would take the first register for free in between, though the other lanes still need it.
bool keepValuesOfWaitingLanes(MachineFunction &function, MachineAnalyses &) {
  const MachineRegisterInfo &registers = function.getRegInfo();
  bool changed = false;
  for (MachineBasicBlock &block : function) {
    if (!block.isSuccessor(&block)) continue;
    const auto narrowing =
        find_if(block, [](const MachineInstr &each) { return nameOf(each).starts_with("S_AND_SAVEEXEC_B"); });
    if (narrowing == block.end() || narrowing->isTerminator()) continue;
    for (const MachineInstr &copy : make_range(block.begin(), narrowing)) {
      const Register carried = copy.isCopy() ? copy.getOperand(1).getReg() : Register();
      if (!carried.isVirtual() ||
          !registers.getTargetRegisterInfo()->isDivergentRegClass(registers.getRegClass(carried)))
        continue;
      const auto writesBack = [&](const MachineInstr &later) { return later.definesRegister(carried, nullptr); };
      if (std::none_of(narrowing, block.end(), writesBack)) continue;
      BuildMI(block, std::next(narrowing), DebugLoc(), function.getSubtarget().getInstrInfo()->get(TargetOpcode::KILL))
          .addReg(carried);
      registers.clearKillFlags(carried);
      changed = true;
    }
  }
  return changed;
}

/// At -O0 the legacy pipeline never rewrites what greedy or basic assigns, and crashes further on.
bool refuseUnrewrittenAllocator(MachineFunction &, MachineAnalyses &) {
  reportFatalUsageError("at -O0 the legacy pass manager has only the fast allocator; type -O1 or higher, or choose "
                        "greedy with an option such as -vgpr-regalloc-npm=greedy");
}

constexpr Pass RefuseUnrewrittenAllocator{"regwave-refuse-allocator", Stage::BeforeVgprAllocation,
                                          refuseUnrewrittenAllocator};
constexpr Pass DropDeadCopies{"regwave-drop-dead-copies", Stage::BeforeAllocation, dropDeadCopies};
constexpr Pass GuardSubregisters{"regwave-guard-subregs", Stage::BeforeAllocation, guardSubregisters};
constexpr Pass RestoreUndefinedScalars{"regwave-restore-undefined-sgprs", afterPass("si-lower-sgpr-spills"),
                                       restoreUndefinedScalars};
constexpr Pass ForgetReleasedSgprs{"regwave-forget-released-sgprs", Stage::AfterSgprSpills, forgetReleasedSgprs};

} // namespace

constinit const Pass ReleaseReservedRegisters{"regwave-release-reserved-regs", Stage::BeforeVgprAllocation,
                                              releaseReservedRegisters};
constinit const Pass KeepValuesOfWaitingLanes{"regwave-keep-waiting-lanes", Stage::BeforeAllocation,
                                              keepValuesOfWaitingLanes};
constinit const Pass RestoreExecEarly{"regwave-restore-exec-early", Stage::BeforeVgprAllocation, restoreExecEarly};

std::span<const Pass *const> allAllocatorRepairs() {
  static constexpr const Pass *Repairs[] = {
      &GuardSubregisters,        &GuardScalarTuples,    &RestoreUndefinedScalars, &ForgetReleasedSgprs,
      &ReleaseReservedRegisters, &GuardVectorTuples,    &RestoreExecEarly,        &FallBackForSgprs,
      &FallBackForVgprs,         &SeparateCrowdedParts, &DropDeadCopies,          &KeepValuesOfWaitingLanes};
  return Repairs;
}

std::vector<const Pass *> allocatorRepairsFor(const Allocators &allocators, bool optimizes) {
  auto isFast = [&](Allocator each) { return each == Allocator::Default ? !optimizes : each == Allocator::Fast; };
  // Stock mode leaves the default pipeline of -O0 as it is.
  auto fallsBack = [&](Allocator each) { return each == Allocator::Fast || (isFast(each) && !isStock()); };
  const auto [sgpr, wwm, vgpr] = allocators;
  std::vector<const Pass *> repairs;
  if (optimizes && any_of(allocators, isFast))
    repairs.insert(repairs.end(), {&GuardSubregisters, &RestoreUndefinedScalars});
  if (!optimizes && !all_of(allocators, isFast)) repairs.push_back(&DropDeadCopies);
  if (!optimizes && !isFast(vgpr)) repairs.push_back(&KeepValuesOfWaitingLanes);
  if (fallsBack(sgpr)) repairs.push_back(&FallBackForSgprs);
  if (optimizes && isFast(sgpr)) repairs.push_back(&GuardScalarTuples);
  if (sgpr == Allocator::Fast) repairs.push_back(&ForgetReleasedSgprs);
  if (isFast(wwm) && (optimizes || !all_of(allocators, isFast))) repairs.push_back(&ReleaseReservedRegisters);
  if (optimizes && !isFast(vgpr) && !isStock()) repairs.push_back(&SeparateCrowdedParts);
  if (fallsBack(vgpr)) repairs.push_back(&FallBackForVgprs);
  if (isFast(vgpr) && (optimizes || !isStock())) repairs.push_back(&GuardVectorTuples);
  if (!optimizes && !isFast(vgpr)) repairs.push_back(&RestoreExecEarly);
  return repairs;
}

void registerLegacyRepairs() {
  for (const Pass *repair : allAllocatorRepairs()) registerLegacyPass(*repair);
  registerLegacyPass(RefuseUnrewrittenAllocator);
}

void addLegacyRepairs(TargetPassConfig &config) {
  const bool optimizes = config.getOptLevel() != CodeGenOptLevel::None;
  for (const Pass *repair : allocatorRepairsFor(legacyAllocators(), optimizes)) addLegacyPass(*repair, config);
  if (optimizes) return;
  for (StringRef allocator : {"greedy", "regallocbasic"})
    config.insertPass(legacyPassNamed(allocator), legacyPassNamed(RefuseUnrewrittenAllocator.name));
}

} // namespace regwave
