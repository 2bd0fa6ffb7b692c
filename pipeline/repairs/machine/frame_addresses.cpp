// Three faults in turning a stack slot into an address. The arithmetic for it may overwrite SCC in front of the very
// instruction that reads both:
//
//   s_cmp_eq_u32 s0, 0
//   s_add_i32 s1, s32, 64            // overwrites SCC
//   s_cselect_b32 s0, s1, s32
//
// LLVM does keep an SCC that lives on past the instruction, so the address gets a move of its own.
//
// With no SGPR to spare, a scratch access is rewritten to take its address from a VGPR, and loses its offset. And a
// constant sum may become a copy of a number, on which later passes crash.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/overrides.h"
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

using namespace machine;

bool readsScc(const MachineInstr &instruction) {
  return any_of(instruction.implicit_operands(),
                [](const MachineOperand &operand) { return isRegister(operand, "SCC") && operand.isUse(); });
}

bool eliminateFrameIndex(const TargetRegisterInfo &self, MachineBasicBlock::iterator access, int adjustment,
                         unsigned slotOperand, RegScavenger *scavenger) {
  const StringRef name = nameOf(*access);
  const bool mayLoseOffset = name.starts_with("SCRATCH_") && name.ends_with("_SADDR");
  const int64_t offset = mayLoseOffset ? access->getOperand(slotOperand + 1).getImm() : 0;
  MachineBasicBlock &block = *access->getParent();
  const MachineBasicBlock::iterator next = std::next(access);
  const bool isReplaced =
      stock<&TargetRegisterInfo::eliminateFrameIndex>(self, access, adjustment, slotOperand, scavenger);
  if (name == "S_ADD_I32" && next != block.begin())
    if (MachineInstr &sum = *std::prev(next); sum.isCopy() && sum.getOperand(1).isImm())
      sum.setDesc(instructionsOf(sum).get(AmdgpuNames::of(*block.getParent()).opcode("S_MOV_B32")));
  if (!isReplaced || offset == 0) return isReplaced;
  // The scavenger may have put a reload behind it.
  MachineBasicBlock::iterator replacement = std::prev(next);
  while (nameOf(*replacement) != name.rsplit('_').first) --replacement;
  replacement->getOperand(slotOperand + 1).setImm(offset);
  return true;
}

} // namespace

bool watchFrameAddresses(MachineFunction &function, MachineAnalyses &) {
  overrideVirtual<&TargetRegisterInfo::eliminateFrameIndex, eliminateFrameIndex>(
      *function.getSubtarget().getRegisterInfo());
  return false;
}

bool guardFrameAddresses(MachineFunction &function, MachineAnalyses &) {
  const TargetRegisterInfo &info = *function.getSubtarget().getRegisterInfo();
  // Without a frame register, as in most kernels, an address is a constant.
  if (!function.getRegInfo().isSSA() || !info.getFrameRegister(function)) return false;
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block)
      for (MachineOperand &operand : instruction.explicit_operands()) {
        if (!operand.isFI() || !readsScc(instruction)) continue;
        const AmdgpuNames &names = AmdgpuNames::of(function);
        const Register address = function.getRegInfo().createVirtualRegister(&names.registerClass("SReg_32"));
        BuildMI(block, instruction, instruction.getDebugLoc(),
                instructionsOf(instruction).get(names.opcode("S_MOV_B32")), address)
            .add(operand);
        operand.ChangeToRegister(address, /*isDef=*/false);
        changed = true;
      }
  return changed;
}

} // namespace regwave::repairs
