// The VGPR allocator does not know that all lanes are on in a whole-wave region. What it inserts there overwrites the
// inactive lanes of a register or stack slot, which may hold a value of the other side of a branch:
//
//   s_or_saveexec_b32 s2, -1                  s_or_saveexec_b32 s2, -1
//                                             s_mov_b32 exec_lo, s2
//   scratch_load_b32 v16, off, off            scratch_load_b32 v16, off, off
//                                             s_mov_b32 exec_lo, -1
//   v_cndmask_b32 v1, 0, v16, s2              v_cndmask_b32 v1, 0, v16, s2
//
// What the region itself computes is in reserved registers by now. So whatever writes another vector register, or
// spills one, is the allocator's, and is run with the lanes that were on before.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/opcode_name.h"
#include "pipeline/repairs/allocation/passes.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

using Position = MachineBasicBlock::iterator;

struct Region {
  Position enter, exit;

  auto body() const { return make_range(std::next(enter), exit); }
};

SmallVector<Region> regionsOf(MachineFunction &function) {
  SmallVector<Region> regions;
  for (MachineBasicBlock &block : function) {
    MachineInstr *open = nullptr;
    for (MachineInstr &instruction : block) {
      const StringRef name = nameOf(instruction);
      if (name == "ENTER_STRICT_WWM") open = &instruction;
      if (name == "EXIT_STRICT_WWM" && open) regions.push_back({std::exchange(open, nullptr), instruction});
    }
  }
  return regions;
}

class Confiner {
public:
  explicit Confiner(MachineFunction &function)
      : function(function), instructions(*function.getSubtarget().getInstrInfo()),
        registers(*function.getSubtarget().getRegisterInfo()), names(AmdgpuNames::of(function)),
        reserved(registers.getReservedRegs(function)) {}

  /// Arguments of a call, and values that may be in AGPRs, are not in reserved registers, yet have all their lanes.
  bool needsAllLanesOfOrdinaryRegister(const MachineInstr &instruction) const {
    if (instruction.isCall()) return true;
    if (isAllocators(instruction) || instruction.isCopy() || nameOf(instruction) == "V_SET_INACTIVE_B32") return false;
    return instruction.readsRegister(names.reg("EXEC"), &registers) && hasOrdinary(instruction.operands());
  }

  bool confine(const Region &region) const {
    bool changed = false;
    auto isTheirs = [&](const MachineInstr &instruction) { return isAllocators(instruction); };
    for (Position first = region.enter; (first = std::find_if(first, region.exit, isTheirs)) != region.exit;) {
      const Position end = std::find_if_not(first, region.exit, isTheirs);
      if (const Register mask = savedMaskAt(first, region)) {
        setExec(first, mask).addReg(mask);
        setExec(end, mask).addImm(-1);
        changed = true;
      } else {
        function.getFunction().getContext().diagnose(DiagnosticInfoUnsupported(
            function.getFunction(), "a spill in whole-wave code may overwrite inactive lanes; allow more registers",
            first->getDebugLoc(), DS_Warning));
      }
      first = end;
    }
    return changed;
  }

private:
  template <class Operands> bool hasOrdinary(Operands &&operands) const {
    return any_of(operands, [&](const MachineOperand &operand) {
      if (!operand.isReg() || !operand.getReg() || reserved[operand.getReg()]) return false;
      const StringRef name = registers.getName(operand.getReg());
      return name.starts_with("VGPR") || name.starts_with("AGPR");
    });
  }

  bool isAllocators(const MachineInstr &instruction) const {
    if (nameOf(instruction).starts_with("SI_SPILL_")) return hasOrdinary(instruction.operands());
    return (instruction.isCopy() || instruction.getDesc().isRematerializable()) && !instruction.isMetaInstruction() &&
           hasOrdinary(instruction.all_defs());
  }

  /// The SGPR phase may have moved or spilled it on the way through the region.
  Register savedMaskAt(Position position, const Region &region) const {
    auto lasts = [&](Register mask, Position from, Position to) {
      return std::none_of(from, to, [&](const MachineInstr &each) { return each.modifiesRegister(mask, &registers); });
    };
    if (const Register mask = region.exit->getOperand(1).getReg(); lasts(mask, position, region.exit)) return mask;
    const Register mask = region.enter->getOperand(0).getReg();
    if (!lasts(mask, std::next(region.enter), position)) return {};
    for (MachineInstr &instruction : make_range(region.enter, position))
      instruction.clearRegisterKills(mask, &registers);
    return mask;
  }

  MachineInstrBuilder setExec(Position position, Register mask) const {
    const bool isWave32 = names.registerClass("SReg_32").contains(mask);
    return BuildMI(*position->getParent(), position, position->getDebugLoc(),
                   instructions.get(names.opcode(isWave32 ? "S_MOV_B32" : "S_MOV_B64")),
                   names.reg(isWave32 ? "EXEC_LO" : "EXEC"));
  }

  MachineFunction &function;
  const TargetInstrInfo &instructions;
  const TargetRegisterInfo &registers;
  const AmdgpuNames &names;
  const BitVector reserved;
};

} // namespace

bool keepSpillsOutOfWholeWave(MachineFunction &function, MachineAnalyses &) {
  const SmallVector<Region> regions = regionsOf(function);
  if (regions.empty()) return false;
  const Confiner confiner(function);
  for (const Region &region : regions)
    for (const MachineInstr &instruction : region.body())
      if (confiner.needsAllLanesOfOrdinaryRegister(instruction)) return false;
  bool changed = false;
  for (const Region &region : regions) changed |= confiner.confine(region);
  return changed;
}

} // namespace regwave::repairs
