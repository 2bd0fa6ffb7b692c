#include "pipeline/remat/pressure.h"

#include "target/function_resources.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace regwave::remat {
namespace {

/// Nothing for VCC, EXEC and the other special registers.
std::optional<Bank> bankOfPhysical(MCRegister reg, const TargetRegisterInfo &info) {
  const StringRef name = info.getName(reg);
  if (!name.drop_front().starts_with("GPR")) return std::nullopt;
  return name.front() == 'S' ? Scalar : Vector;
}

/// The live physical registers during a walk up one block. A register unit, like a lane, is half a register.
class LiveUnits {
public:
  explicit LiveUnits(const TargetRegisterInfo &info) : info(info), live(info.getNumRegUnits()) {}

  void startAtEndOf(const MachineBasicBlock &block) {
    live.reset();
    halves = {};
    for (const MachineBasicBlock *successor : block.successors())
      for (const auto &liveIn : successor->liveins()) set(liveIn.PhysReg, true);
  }

  void stepOver(const MachineInstr &instruction) {
    for (const MachineOperand &def : instruction.all_defs()) set(def.getReg(), false);
    for (const MachineOperand &use : instruction.all_uses())
      if (use.readsReg()) set(use.getReg(), true);
  }

  Pressure halves{};

private:
  void set(Register reg, bool isLive) {
    const std::optional<Bank> bank = reg.isPhysical() ? bankOfPhysical(reg, info) : std::nullopt;
    if (!bank) return;
    for (MCRegUnit unit : info.regunits(reg)) {
      auto bit = live[static_cast<unsigned>(unit)];
      halves[*bank] += int{isLive} - int{bit};
      bit = isLive;
    }
  }

  const TargetRegisterInfo &info;
  BitVector live;
};

/// Does without AmdgpuNames, whose tables a compile with no hot function need never build.
Pressure countAllocatable(const MachineFunction &function) {
  const TargetRegisterInfo &info = *function.getSubtarget().getRegisterInfo();
  Pressure count{};
  for (const TargetRegisterClass *each : info.regclasses())
    if (const StringRef name = info.getRegClassName(each); name == "SGPR_32" || name == "VGPR_32" || name == "AGPR_32")
      for (MCPhysReg reg : *each) count[*bankOfPhysical(reg, info)] += !function.getRegInfo().isReserved(reg);
  return count;
}

} // namespace

Bank bankOf(Register virtualRegister, const MachineRegisterInfo &registers) {
  const ArrayRef<MCPhysReg> members = registers.getRegClass(virtualRegister)->getRegisters();
  return members.empty() ? Scalar : bankOfPhysical(members[0], *registers.getTargetRegisterInfo()).value_or(Scalar);
}

LivePressure::LivePressure(const MachineFunction &function, const LiveIntervals &intervals)
    : zero(intervals.getSlotIndexes()->getZeroIndex()),
      levels(positionOf(intervals.getSlotIndexes()->getLastIndex()) + 2) {
  addVirtual(function.getRegInfo(), intervals);
  addPhysical(function, intervals);
  // So far each level holds the change from the one before it.
  Pressure halves{};
  for (Pressure &level : levels) {
    for (Bank bank : Banks) level[bank] = ((halves[bank] += level[bank]) + 1) / 2;
    highest = higher(highest, level);
  }
}

void LivePressure::add(Bank bank, int halves, SlotIndex start, SlotIndex end) {
  levels[positionOf(start) + 1][bank] += halves;
  levels[positionOf(end) + 1][bank] -= halves;
}

void LivePressure::addVirtual(const MachineRegisterInfo &registers, const LiveIntervals &intervals) {
  for (unsigned index = 0; index < registers.getNumVirtRegs(); ++index) {
    const Register reg = Register::index2VirtReg(index);
    if (registers.reg_nodbg_empty(reg) || !intervals.hasInterval(reg)) continue;
    const Bank bank = bankOf(reg, registers);
    auto addRange = [&](const LiveRange &range, int halves) {
      for (const LiveRange::Segment &segment : range) add(bank, halves, segment.start, segment.end);
    };
    const LiveInterval &interval = intervals.getInterval(reg);
    for (const LiveInterval::SubRange &part : interval.subranges()) addRange(part, part.LaneMask.getNumLanes());
    if (!interval.hasSubRanges())
      addRange(interval, registers.getTargetRegisterInfo()->getRegSizeInBits(*registers.getRegClass(reg)) / 16);
  }
}

void LivePressure::addPhysical(const MachineFunction &function, const LiveIntervals &intervals) {
  LiveUnits units(*function.getSubtarget().getRegisterInfo());
  for (const MachineBasicBlock &block : function) {
    units.startAtEndOf(block);
    SlotIndex end = intervals.getMBBEndIdx(&block);
    auto addUpTo = [&](SlotIndex start, Pressure halves) {
      for (Bank bank : Banks) add(bank, halves[bank], start, end);
      end = start;
    };
    for (const MachineInstr &instruction : reverse(block)) {
      if (instruction.isDebugOrPseudoInstr()) continue;
      const Pressure after = units.halves;
      units.stepOver(instruction);
      if (units.halves != after) addUpTo(intervals.getInstructionIndex(instruction), after);
    }
    addUpTo(intervals.getMBBStartIdx(&block), units.halves);
  }
}

std::optional<Budget> Budget::of(const MachineFunction &function) {
  const Gpu *gpu = findGpu(function.getSubtarget().getCPU());
  return gpu ? std::optional(Budget(function, *gpu)) : std::nullopt;
}

Budget::Budget(const MachineFunction &function, const Gpu &gpu)
    : gpu(&gpu), fixed(resourcesOf(function.getFunction(), function.getSubtarget(), gpu)),
      waveCap(stepAtMost(mostWavesWanted(function.getFunction(), gpu))), available(countAllocatable(function)) {}

unsigned Budget::stepAtMost(unsigned waves) const {
  while (waves > 1 && occupancyStep(*gpu, fixed, waves) != waves) --waves;
  return waves;
}

unsigned Budget::stepAfter(unsigned waves) const { return std::max(occupancyStep(*gpu, fixed, waves + 1), waves); }

Pressure Budget::registersFor(unsigned waves) const {
  return {std::min<int>(sgprBudget(*gpu, waves) - fixed.sgprs, available[Scalar]),
          std::min<int>(vectorRegisterBudget(*gpu, fixed.waveSize, waves), available[Vector])};
}

unsigned Budget::wavesWith(Pressure use) const {
  // What spills takes no register.
  ResourceUse whole = fixed;
  whole.sgprs += std::clamp(use[Scalar], 0, available[Scalar]);
  whole.vectorRegisters = std::clamp(use[Vector], 0, available[Vector]);
  return std::min(occupancy(*gpu, whole).waves, waveCap);
}

} // namespace regwave::remat
