// The scheduler judges occupancy and spills by virtual registers alone. Beside an object of 100 registers it would
// think itself free to use 100 more. So while it runs, each of its regions carries ballast: virtual registers that do
// nothing but stay live, as many as the objects hold at both ends of the region.
//
//   SCHED_BARRIER 0, implicit-def %8:vreg_1024, implicit-def %9:vreg_256      ; 40 registers
//   ...
//   SCHED_BARRIER 0, implicit %8, implicit %9
//
// 1. Let instructions name an object's registers in place of copies, which would count a second time.
// 2. Count the registers that are live around each region, and bracket it with that much ballast.
// 3. After scheduling, drop the ballast.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/machine_analyses.h"
#include "pipeline/vgpr_arrays/marker.h"
#include "pipeline/vgpr_arrays/passes.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace regwave::vgpr {
namespace {

using Position = MachineBasicBlock::iterator;

/// No barrier of the user's has it.
constexpr auto BallastFlag = MachineInstr::Unpredictable;
constexpr unsigned WidestTuple = 32, MaxCopyDistance = 64;

/// Instructions that the scheduler may reorder.
struct Region {
  Position begin, end;
  unsigned named = 0, unnamed = 0; ///< The registers that are live at both ends, by whether an instruction names them.
};

void erase(MachineInstr &instruction, LiveIntervals &intervals) {
  intervals.RemoveMachineInstrFromMaps(instruction);
  instruction.eraseFromParent();
}

class Loader {
public:
  Loader(MachineFunction &function, LiveIntervals &intervals, unsigned registerCount)
      : function(function), intervals(intervals), registers(function.getRegInfo()),
        info(*registers.getTargetRegisterInfo()), instructions(*function.getSubtarget().getInstrInfo()),
        names(AmdgpuNames::of(function)) {
    for (unsigned number : seq(registerCount)) vgprs.push_back(names.vgprs(number));
  }

  void run() {
    for (MCRegister vgpr : vgprs) registers.clearKillFlags(vgpr);
    for (MachineBasicBlock &block : function)
      for (MachineInstr &instruction : make_early_inc_range(block))
        if (instruction.isFullCopy() && isFoldable(instruction)) fold(instruction);
    for (MachineBasicBlock &block : function)
      for (const Region &region : regionsOf(block)) load(block, region);
  }

private:
  bool canName(const MachineOperand &use, MCRegister vgpr) const {
    const MachineInstr &user = *use.getParent();
    if (use.isTied() || use.getSubReg() || use.isImplicit() || user.isConvergent() || user.isInlineAsm()) return false;
    const TargetRegisterClass *allowed = user.getRegClassConstraint(use.getOperandNo(), &instructions, &info);
    return allowed && allowed->contains(vgpr);
  }

  /// Whether all uses of the copy follow it closely, while the register still has the same value.
  bool isFoldable(MachineInstr &copy) const {
    const Register to = copy.getOperand(0).getReg(), from = copy.getOperand(1).getReg();
    if (!to.isVirtual() || !from.isPhysical() || !is_contained(vgprs, from.asMCReg()) || copy.getOperand(1).isUndef() ||
        !registers.hasOneDef(to) || registers.use_nodbg_empty(to) ||
        !all_of(registers.use_nodbg_operands(to), [&](const MachineOperand &use) { return canName(use, from); }))
      return false;
    const LiveInterval &interval = intervals.getInterval(to);
    if (intervals.intervalIsInOneMBB(interval) != copy.getParent()) return false;
    const MachineInstr *last = intervals.getInstructionFromIndex(interval.endIndex());
    unsigned distance = 0;
    for (MachineInstr &later : instructionsWithoutDebug(Position(copy), copy.getParent()->end())) {
      if (&later == last) return true;
      if (later.modifiesRegister(from, &info) || ++distance > MaxCopyDistance) break;
      if (const auto marker = asMarker(later); marker && marker->kind == Marker::End) break;
    }
    return false;
  }

  void fold(MachineInstr &copy) {
    const Register to = copy.getOperand(0).getReg(), from = copy.getOperand(1).getReg();
    registers.markUsesInDebugValueAsUndef(to);
    for (MCRegUnit unit : info.regunits(from))
      if (LiveRange *range = intervals.getCachedRegUnit(unit))
        intervals.extendToIndices(*range, intervals.getInterval(to).endIndex());
    erase(copy, intervals);
    intervals.removeInterval(to);
    for (MachineOperand &use : make_early_inc_range(registers.use_operands(to))) {
      use.setReg(from);
      use.setIsKill(false);
    }
  }

  bool isBoundary(const MachineInstr &instruction) const {
    return instruction.isCall() || instructions.isSchedulingBoundary(instruction, instruction.getParent(), function);
  }

  std::vector<Region> regionsOf(MachineBasicBlock &block) const {
    std::vector<Region> regions;
    LiveRegUnits live(info);
    for (const MachineBasicBlock *successor : block.successors())
      for (const auto &liveIn : successor->liveins()) live.addReg(liveIn.PhysReg);
    for (Position end = block.end(); end != block.begin();) {
      if (isBoundary(*std::prev(end)))
        live.stepBackward(*--end);
      else
        end = regions.emplace_back(regionBefore(block, end, live)).begin;
    }
    return regions;
  }

  Region regionBefore(MachineBasicBlock &block, Position end, LiveRegUnits &live) const {
    Region region{end, end};
    SmallVector<MCRegister> held(make_filter_range(vgprs, [&](MCRegister vgpr) { return !live.available(vgpr); }));
    LiveRegUnits named(info);
    for (; region.begin != block.begin(); --region.begin) {
      const MachineInstr &instruction = *std::prev(region.begin);
      if (isBoundary(instruction)) break;
      if (instruction.isDebugInstr()) continue;
      live.stepBackward(instruction);
      named.accumulate(instruction);
    }
    erase_if(held, [&](MCRegister vgpr) { return live.available(vgpr); });
    for (MCRegister vgpr : held) ++(named.available(vgpr) ? region.unnamed : region.named);
    return region;
  }

  /// When it picks an instruction, the scheduler counts only what the region and the instruction behind it name, and
  /// there physical registers too. So the ballast of those that the region names ends one barrier later.
  void load(MachineBasicBlock &block, const Region &region) {
    if (region.named + region.unnamed == 0 || std::next(region.begin) == region.end) return;
    const MachineInstrBuilder start = addBarrier(block, region.begin);
    for (unsigned count : {region.unnamed, region.named}) {
      const MachineInstrBuilder end = addBarrier(block, region.end);
      for (unsigned width; count > 0; count -= width) {
        width = std::min(bit_floor(count), WidestTuple);
        const Register ballast = registers.createVirtualRegister(
            &names.registerClass(width == 1 ? "VGPR_32" : "VReg_" + std::to_string(32 * width) + "_Align2"));
        start.addReg(ballast, RegState::ImplicitDefine);
        end.addReg(ballast, RegState::Implicit);
        intervals.createAndComputeVirtRegInterval(ballast);
      }
    }
  }

  MachineInstrBuilder addBarrier(MachineBasicBlock &block, Position before) {
    const MachineInstrBuilder barrier =
        BuildMI(block, before, DebugLoc(), instructions.get(names.opcode("SCHED_BARRIER")))
            .addImm(0)
            .setMIFlag(BallastFlag);
    intervals.InsertMachineInstrInMaps(*barrier);
    return barrier;
  }

  MachineFunction &function;
  LiveIntervals &intervals;
  MachineRegisterInfo &registers;
  const TargetRegisterInfo &info;
  const TargetInstrInfo &instructions;
  const AmdgpuNames &names;
  SmallVector<MCRegister> vgprs; ///< Up to the last that an object has.
};

} // namespace

bool addBallast(MachineFunction &function, MachineAnalyses &analyses) {
  unsigned registerCount = 0;
  for (const MachineMarker &marker : markersOf(function)) registerCount = std::max(registerCount, marker.reach.end());
  if (registerCount == 0) return false;
  Loader(function, analyses.liveIntervals(), registerCount).run();
  return true;
}

bool dropBallast(MachineFunction &function, MachineAnalyses &analyses) {
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : make_early_inc_range(block)) {
      if (!instruction.getFlag(BallastFlag) ||
          instruction.getOpcode() != AmdgpuNames::of(function).opcode("SCHED_BARRIER"))
        continue;
      for (const MachineOperand &ballast : instruction.all_defs())
        analyses.liveIntervals().removeInterval(ballast.getReg());
      erase(instruction, analyses.liveIntervals());
      changed = true;
    }
  return changed;
}

} // namespace regwave::vgpr
