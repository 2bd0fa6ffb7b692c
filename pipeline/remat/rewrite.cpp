#include "pipeline/remat/rewrite.h"

#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/remat/parts.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

#include <bit>

using namespace llvm;

namespace regwave::remat {
namespace {

unsigned subRegisterIndex(const TargetRegisterInfo &info, unsigned firstDword, unsigned dwords) {
  for (unsigned index = 1; index < info.getNumSubRegIndices(); ++index)
    if (info.getSubRegIdxOffset(index) == 32 * firstDword && info.getSubRegIdxSize(index) == 32 * dwords &&
        info.getSubRegIndexLaneMask(index).getAsInteger() == maskTrailingOnes<uint64_t>(2 * dwords) << 2 * firstDword)
      return index;
  return 0;
}

class Rewriter {
public:
  Rewriter(MachineFunction &function, LiveIntervals &intervals, const ValueGraph &graph)
      : function(function), registers(function.getRegInfo()), info(*function.getSubtarget().getInstrInfo()),
        intervals(intervals), graph(graph), instructions(graph.timeline.size()) {
    for (const Block &block : graph.timeline.blocks()) {
      Point point = block.first;
      for (MachineInstr &instruction : blockAt(point))
        if (!instruction.isDebugOrPseudoInstr()) instructions[point++] = &instruction;
    }
  }

  void run(const Edits &edits) {
    // A user of one recipe may be a step of another, so no user changes before all steps are copied.
    SmallVector<std::pair<MachineOperand *, Register>> redirections;
    for (const Recipe &recipe : edits.recipes) {
      const Renaming renaming = emit(recipe);
      for (ReadId user : recipe.users) {
        MachineOperand &use = operandOf(user, *instructions[graph.reads[user].at]);
        redirections.emplace_back(&use, renaming.at(use.getReg()));
      }
    }
    for (const auto &[use, reg] : redirections) {
      touched.insert(use->getReg());
      use->setReg(reg);
    }
    for (Point point : reverse(edits.removed)) remove(*instructions[point]);
    while (!touched.empty())
      for (Register reg : touched.takeVector()) updateLiveness(reg);
  }

private:
  using Renaming = SmallDenseMap<Register, Register>;

  MachineBasicBlock &blockAt(Point point) const {
    return *function.getBlockNumbered(graph.timeline.blockAt(point).code->getNumber());
  }

  MachineOperand &operandOf(ReadId read, MachineInstr &instruction) const {
    return instruction.getOperand(graph.reads[read].operand->getOperandNo());
  }

  void touch(const MachineInstr &instruction) {
    for (const MachineOperand &operand : instruction.operands())
      if (operand.isReg() && operand.getReg()) touched.insert(operand.getReg());
  }

  /// The steps keep their order, so one new register can stand in for each old one, however often that is written.
  Renaming emit(const Recipe &recipe) {
    MachineBasicBlock &block = blockAt(recipe.place);
    const MachineBasicBlock::iterator place = instructions[recipe.place] ? *instructions[recipe.place] : block.end();
    Renaming renaming;
    for (Point step : recipe.steps) {
      MachineInstr &copy = *function.CloneMachineInstr(instructions[step]);
      block.insert(place, &copy);
      copy.clearKillInfo();
      for (ReadId read : graph.steps[step].reads)
        if (MachineOperand &use = operandOf(read, copy); is_contained(recipe.innerReads, read))
          use.setReg(renaming.at(use.getReg()));
      for (MachineOperand &def : copy.all_defs()) {
        if (!def.getReg().isVirtual()) continue;
        const auto [entry, isFirst] = renaming.try_emplace(def.getReg());
        if (isFirst) entry->second = registers.cloneVirtualRegister(def.getReg());
        def.setReg(entry->second);
        def.setIsUndef(def.getSubReg() && isFirst);
        // The other half of the tie can have been left only if it is undefined.
        if (def.isTied()) copy.getOperand(copy.findTiedOperandIdx(def.getOperandNo())).setReg(entry->second);
      }
      narrowScalarLoad(copy, dwordsWanted(recipe, step));
      intervals.InsertMachineInstrInMaps(copy);
      touch(copy);
    }
    return renaming;
  }

  uint32_t dwordsWanted(const Recipe &recipe, Point step) const {
    uint32_t dwords = 0;
    for (ReadId read : concat<const ReadId>(recipe.users, recipe.innerReads))
      for (ValueId id : graph.reads[read].values)
        if (graph.values[id].def == step) dwords |= 1u << graph.values[id].dword;
    return dwords;
  }

  /// Kernel arguments are loaded up to 16 dwords at a time, and a user seldom wants more than one or two.
  void narrowScalarLoad(MachineInstr &load, uint32_t wanted) {
    constexpr int64_t LargestOffset = (1 << 19) - 64;
    const auto [head, tail] = info.getName(load.getOpcode()).split('_').second.split("DWORDX");
    const auto [width, form] = tail.split('_');
    unsigned loaded = 0;
    if (head != "LOAD_" || !form.starts_with("IMM") || width.getAsInteger(10, loaded) || !wanted) return;
    MachineOperand &def = load.getOperand(0), &offset = load.getOperand(2);
    if (def.getSubReg() || !offset.isImm() || offset.getImm() > LargestOffset || !load.hasOneMemOperand()) return;

    // The smallest aligned window that holds them.
    const unsigned lowest = std::countr_zero(wanted), highest = std::bit_width(wanted) - 1;
    const unsigned dwords = 1u << std::bit_width(lowest ^ highest), first = lowest & -dwords;
    if (dwords >= loaded || first + dwords > loaded) return;
    const MCInstrDesc &narrow = info.get(AmdgpuNames::of(function).opcode(
        dwords == 1 ? "S_LOAD_DWORD_IMM" : ("S_LOAD_DWORDX" + Twine(dwords) + "_" + form).str()));
    const TargetRegisterInfo &classes = *registers.getTargetRegisterInfo();
    const unsigned index = subRegisterIndex(classes, first, dwords);
    const TargetRegisterClass *fitting = index ? classes.getMatchingSuperRegClass(registers.getRegClass(def.getReg()),
                                                                                  info.getRegClass(narrow, 0), index)
                                               : nullptr;
    if (!fitting) return;

    registers.setRegClass(def.getReg(), fitting);
    load.setDesc(narrow);
    def.setSubReg(index);
    def.setIsUndef();
    def.setIsEarlyClobber(def.isEarlyClobber() && dwords > 1);
    offset.setImm(offset.getImm() + 4 * first);
    load.setMemRefs(function, function.getMachineMemOperand(load.memoperands()[0], 4 * first, 4 * dwords));
  }

  /// Later instructions go first, so a write that is still there when an earlier one goes is one that stays.
  void remove(MachineInstr &instruction) {
    touch(instruction);
    for (const MachineOperand &def : instruction.all_defs()) {
      const Register reg = def.getReg();
      const bool startsLife = reg.isVirtual() && !def.readsReg();
      if (!startsLife ||
          none_of(registers.def_operands(reg), [](const MachineOperand &other) { return other.readsReg(); }))
        continue;
      // A write of one part counts as a read of the rest, so the register must still start somewhere.
      MachineInstr *start =
          BuildMI(*instruction.getParent(), instruction, DebugLoc(), info.get(TargetOpcode::IMPLICIT_DEF))
              .addReg(reg, RegState::Define | getUndefRegState(def.getSubReg()), def.getSubReg());
      intervals.InsertMachineInstrInMaps(*start);
    }
    intervals.RemoveMachineInstrFromMaps(instruction);
    instruction.eraseFromParent();
  }

  /// A write of one part no longer reads the rest once that is dead. The scheduler would mark it so too, but would
  /// leave the interval in two pieces.
  bool markFreshStarts(const LiveInterval &interval) {
    bool changed = false;
    for (MachineOperand &def : registers.def_operands(interval.reg())) {
      if (!def.readsReg() || def.isTied() || !interval.hasSubRanges()) continue;
      const SlotIndex before = intervals.getInstructionIndex(*def.getParent()).getBaseIndex();
      if (any_of(interval.subranges(), [&](const LiveInterval::SubRange &part) { return part.liveAt(before); }))
        continue;
      def.setIsUndef();
      changed = true;
    }
    return changed;
  }

  void updateLiveness(Register reg) {
    if (reg.isPhysical()) {
      if (graph.rules.flagBit(reg)) intervals.removeAllRegUnitsForPhysReg(reg);
      return;
    }
    if (intervals.hasInterval(reg)) intervals.removeInterval(reg);
    if (registers.reg_nodbg_empty(reg)) return registers.markUsesInDebugValueAsUndef(reg);
    registers.clearKillFlags(reg);
    if (markFreshStarts(intervals.createAndComputeVirtRegInterval(reg))) {
      intervals.removeInterval(reg);
      intervals.createAndComputeVirtRegInterval(reg);
    }
    SmallVector<LiveInterval *> pieces;
    intervals.splitSeparateComponents(intervals.getInterval(reg), pieces);
    for (const LiveInterval *piece : pieces) separate(piece->reg());
    separate(reg);
  }

  /// A part that has lost its users is dropped.
  void separate(Register tuple) {
    SmallVector<Register> parts = separateParts(tuple, registers, intervals);
    if (parts.empty()) return;
    parts.push_back(tuple);
    touched.insert_range(parts);
    for (const Register part : parts)
      if (MachineInstr *write = registers.getUniqueVRegDef(part); write && write->isDead(registers)) remove(*write);
  }

  MachineFunction &function;
  MachineRegisterInfo &registers;
  const TargetInstrInfo &info;
  LiveIntervals &intervals;
  const ValueGraph &graph;
  std::vector<MachineInstr *> instructions; ///< By point, in the function that is being edited.
  SetVector<Register> touched;
};

} // namespace

// Users come after what they use, so one walk from the end finds all that is needed.
Edits::Edits(const ValueGraph &graph, ArrayRef<Recipe> planned) {
  std::vector<const Recipe *> recipeOf(graph.reads.size());
  BitVector isRepeated(graph.steps.size()), feedsFlag(graph.steps.size()), isNeeded(graph.values.size());
  for (const Recipe &recipe : planned) {
    for (ReadId user : recipe.users) recipeOf[user] = &recipe;
    for (Point step : recipe.steps) isRepeated.set(step);
  }
  SetVector<const Recipe *> used;
  for (Point point = graph.steps.size(); point-- > 0;) {
    const Step &step = graph.steps[point];
    if (isRepeated[point] && !step.flagsEscape && !feedsFlag[point] &&
        none_of(step.writes, [&](ValueId value) { return isNeeded[value] || graph.values[value].mergesAt; })) {
      removed.push_back(point);
      continue;
    }
    if (step.flagSource != Nowhere) feedsFlag.set(step.flagSource);
    for (ReadId read : step.reads) {
      if (recipeOf[read]) used.insert(recipeOf[read]);
      for (ValueId value : recipeOf[read] ? ArrayRef(recipeOf[read]->inputs) : ArrayRef(graph.reads[read].values))
        isNeeded.set(value);
    }
  }
  std::ranges::reverse(removed);
  for (const Recipe *recipe : reverse(used)) recipes.push_back(*recipe);
}

void rewrite(MachineFunction &function, LiveIntervals &intervals, const ValueGraph &graph, const Edits &edits) {
  Rewriter(function, intervals, graph).run(edits);
}

} // namespace regwave::remat
