#include "pipeline/mfma/webs.h"

#include "pipeline/framework/liveness.h"
#include "pipeline/framework/machine_analyses.h"
#include "pipeline/mfma/banks.h"
#include "pipeline/mfma/copies.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace regwave::mfma {
namespace {

bool isMovable(const MachineFunction &function, Register reg) {
  const Bank bank = bankOf(function, reg);
  return reg.isVirtual() && (bank == Bank::Vgpr || bank == Bank::Either);
}

bool classAllowsAgprs(const MachineOperand &operand) {
  const MachineInstr &instruction = *operand.getParent();
  const MachineFunction &function = *instruction.getMF();
  if (!operand.isReg() || !operand.getReg().isVirtual() || bankOf(function, operand.getReg()) == Bank::None)
    return false;
  const TargetRegisterClass *allowed = instruction.getRegClassConstraint(
      operand.getOperandNo(), function.getSubtarget().getInstrInfo(), function.getSubtarget().getRegisterInfo());
  return allowed && widthOf(operand) > 0 && allowed->hasSubClassEq(&tupleClass(function, Bank::Agpr, widthOf(operand)));
}

bool takesAgprs(const MachineOperand &operand) {
  const MachineInstr &instruction = *operand.getParent();
  if (instruction.isCopy() || instruction.isImplicitDef() || instruction.isKill() || instruction.isFakeUse() ||
      isAccumulator(operand))
    return true;
  if (!classAllowsAgprs(operand)) return false;
  // A memory instruction has one bit for the bank of all its data.
  return isMatrixInstruction(instruction) || count_if(instruction.operands(), classAllowsAgprs) == 1;
}

/// Whether a register on the other side of a copy only hands the value on, as the pieces of a split PHI do.
bool belongsWithWeb(const MachineFunction &function, Register reg) {
  const auto operands = function.getRegInfo().reg_nodbg_operands(reg);
  return any_of(operands, isAccumulator) ||
         all_of(operands, [](const MachineOperand &operand) { return operand.getParent()->isCopy(); });
}

/// The depth of the loops that count as hot for a matrix instruction.
unsigned hotDepthOf(const MachineInstr &instruction, const MachineLoopInfo &loops) {
  return std::max(1U, loops.getLoopDepth(instruction.getParent()));
}

/// Colder copies do not join registers, or the zero that all accumulators start from would make them one web.
Web growWeb(const MachineOperand &seed, const MachineLoopInfo &loops, DenseSet<Register> &taken) {
  const MachineFunction &function = *seed.getParent()->getMF();
  const unsigned hotDepth = hotDepthOf(*seed.getParent(), loops);
  Web web{.role = Role::Factor};
  auto add = [&](Register reg) {
    if (isMovable(function, reg) && taken.insert(reg).second) web.registers.push_back(reg);
  };
  add(seed.getReg());
  for (size_t i = 0; i < web.registers.size(); ++i)
    for (const MachineOperand &operand : function.getRegInfo().reg_nodbg_operands(web.registers[i])) {
      if (isAccumulator(operand)) {
        web.role = Role::Accumulator;
        for (const MachineOperand &partner : make_filter_range(operand.getParent()->operands(), isAccumulator))
          add(partner.getReg());
      } else if (operand.getParent()->isCopy() && loops.getLoopDepth(operand.getParent()->getParent()) >= hotDepth) {
        const Register other = otherSideOf(operand).getReg();
        if (other.isVirtual() && !taken.contains(other) && belongsWithWeb(function, other)) add(other);
      }
    }
  return web;
}

/// How many more v_accvgpr copies this operand needs once its web is in AGPRs.
int addedCopies(const MachineOperand &operand, const Web &web) {
  const int width = widthOf(operand);
  if (!operand.getParent()->isCopy()) return takesAgprs(operand) ? 0 : width;
  const Register other = otherSideOf(operand).getReg();
  // What the coalescer has left within the web becomes a v_accvgpr_mov for each register.
  if (is_contained(web.registers, other)) return operand.isDef() ? width : 0;
  return bankOf(*operand.getParent()->getMF(), other) == Bank::Agpr ? -width : width;
}

class Mover {
public:
  Mover(MachineFunction &function, LiveIntervals *intervals)
      : function(function), registers(function.getRegInfo()), intervals(intervals) {}

  void move(Register reg) {
    SmallSetVector<MachineInstr *, 16> users;
    users.insert_range(make_pointer_range(registers.reg_nodbg_instructions(reg)));
    for (MachineInstr *instruction : users)
      for (MachineOperand &operand : instruction->operands()) {
        if (!operand.isReg() || operand.getReg() != reg) continue;
        if (isAccumulator(operand)) useAgprOpcode(*instruction);
        if (!takesAgprs(operand)) detour(*instruction, reg, operand.getSubReg());
      }
    registers.setRegClass(reg, &tupleClass(function, Bank::Agpr, widthOf(function, reg)));
    if (intervals) recomputeInterval(reg, function, *intervals);
  }

private:
  /// All operands that name this part get the same VGPRs, which keeps tied ones tied.
  void detour(MachineInstr &instruction, Register reg, unsigned part) {
    Register vgprs;
    bool reads = false, writes = false, startsValue = false;
    for (MachineOperand &operand : instruction.operands()) {
      if (!operand.isReg() || operand.getReg() != reg || operand.getSubReg() != part) continue;
      if (!vgprs) vgprs = registers.createVirtualRegister(&tupleClass(function, Bank::Vgpr, widthOf(operand)));
      if (operand.isDef()) {
        writes = true;
        startsValue = operand.isUndef();
        operand.setIsUndef(false);
        operand.setIsDead(false);
      } else {
        reads |= !operand.isUndef();
      }
      operand.setReg(vgprs);
      operand.setSubReg(0);
    }
    const MachineBasicBlock::iterator position(instruction);
    if (reads) insertCopy(instruction, position, intervals).addDef(vgprs).addReg(reg, {}, part);
    if (writes)
      insertCopy(instruction, std::next(position), intervals)
          .addDef(reg, getUndefRegState(startsValue), part)
          .addReg(vgprs);
    if (intervals) intervals->createAndComputeVirtRegInterval(vgprs);
  }

  MachineFunction &function;
  MachineRegisterInfo &registers;
  LiveIntervals *intervals;
};

} // namespace

std::vector<Web> findWebs(const MachineFunction &function, const MachineLoopInfo &loops) {
  std::vector<Web> webs;
  DenseSet<Register> taken;
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instruction : make_filter_range(block, isMatrixInstruction))
      for (const MachineOperand &operand : instruction.explicit_operands())
        if (operand.isReg() && isMovable(function, operand.getReg()) && !taken.contains(operand.getReg()) &&
            takesAgprs(operand))
          webs.push_back(growWeb(operand, loops, taken));
  return webs;
}

std::vector<Web> findBystanders(const MachineFunction &function, MachineAnalyses &analyses) {
  const LiveIntervals &intervals = analyses.liveIntervals();
  DenseSet<Register> taken;
  for (const Web &web : findWebs(function, analyses.loops())) taken.insert_range(web.registers);
  std::vector<Web> webs;
  for (unsigned i = 0; i < function.getRegInfo().getNumVirtRegs(); ++i) {
    const Register reg = Register::index2VirtReg(i);
    if (function.getRegInfo().reg_nodbg_empty(reg) || !isMovable(function, reg) || taken.contains(reg)) continue;
    const LiveInterval &interval = intervals.getInterval(reg);
    if (!interval.empty() && !intervals.intervalIsInOneMBB(interval)) webs.push_back({{reg}, Role::Bystander});
  }
  return webs;
}

Cost costInAgprs(const Web &web, const MachineFunction &function, MachineAnalyses &analyses) {
  const MachineRegisterInfo &registers = function.getRegInfo();
  unsigned hotDepth = 1;
  for (Register reg : web.registers)
    for (const MachineInstr &user : make_filter_range(registers.reg_nodbg_instructions(reg), isMatrixInstruction))
      hotDepth = std::max(hotDepth, hotDepthOf(user, analyses.loops()));

  Cost cost;
  for (Register reg : web.registers)
    for (const MachineOperand &operand : registers.reg_nodbg_operands(reg)) {
      const MachineBasicBlock *block = operand.getParent()->getParent();
      const int copies = addedCopies(operand, web);
      cost.copies += copies * analyses.blockFrequency().getBlockFreqRelativeToEntryBlock(block);
      const unsigned depth = analyses.loops().getLoopDepth(block);
      if (depth > 0) cost.copiesInLoops += copies;
      if (depth >= hotDepth) cost.copiesInHotLoop += copies;
    }
  return cost;
}

void moveToAgprs(const Web &web, MachineFunction &function, LiveIntervals *intervals) {
  Mover mover(function, intervals);
  for (Register reg : web.registers) mover.move(reg);
  if (intervals)
    for (Register reg : web.registers) joinCopies(reg, web.registers, function, *intervals);
}

} // namespace regwave::mfma
