#include "pipeline/remat/pressure.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"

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

/// An attribute of the form "first" or "first,second".
std::pair<unsigned, unsigned> rangeAttribute(const Function &function, StringRef name,
                                             std::pair<unsigned, unsigned> range) {
  const auto [first, second] = function.getFnAttribute(name).getValueAsString().split(',');
  first.trim().getAsInteger(0, range.first);
  second.trim().getAsInteger(0, range.second);
  return range;
}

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
    : gpu(&gpu), waveSize(function.getSubtarget().checkFeatures("+wavefrontsize64") ? 64 : 32) {
  const Function &source = function.getFunction();
  const auto [minSize, maxSize] = rangeAttribute(source, "amdgpu-flat-work-group-size", {1, Gpu::MaxWorkgroupSize});
  const unsigned largest = std::clamp(maxSize, 1u, Gpu::MaxWorkgroupSize);
  const ResourceUse use{.waveSize = waveSize,
                        .ldsBytes = rangeAttribute(source, "amdgpu-lds-size", {}).first,
                        .minWorkgroupSize = std::clamp(minSize, 1u, largest),
                        .maxWorkgroupSize = largest};
  waveCap = occupancy(gpu, use).waves;
  if (const unsigned asked = rangeAttribute(source, "amdgpu-waves-per-eu", {}).second)
    waveCap = std::min(waveCap, asked);
  available = countAllocatable(function);
}

Pressure Budget::registersFor(unsigned waves) const {
  const int setAside = sgprBudget(*gpu, 1) - gpu->addressableSgprs;
  return {std::min<int>(sgprBudget(*gpu, waves) - setAside, available[Scalar]),
          std::min<int>(vectorRegisterBudget(*gpu, waveSize, waves), available[Vector])};
}

unsigned Budget::wavesWith(Pressure use) const {
  // What spills takes no register.
  for (Bank bank : Banks) use[bank] = std::min(use[bank], available[bank]);
  unsigned waves = waveCap;
  while (waves > 1 && !fits(use, registersFor(waves))) --waves;
  return waves;
}

} // namespace regwave::remat
