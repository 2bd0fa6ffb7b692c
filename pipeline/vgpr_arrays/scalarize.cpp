// A marker takes its uniform index in a VGPR, and the hardware wants it in an SGPR:
//
//   %2:vgpr_32 = COPY %1:sreg_32
//   INLINEASM "regwave.vgpr.read.at ..." %2      ; takes %1 instead
//
// An index that the vector unit computed is read from the first active lane. The marker will put it in M0.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/vgpr_arrays/marker.h"
#include "pipeline/vgpr_arrays/passes.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace regwave::vgpr {
namespace {

/// The start of the chain of whole copies that leads to `index`.
Register originOf(Register index, const MachineRegisterInfo &registers) {
  for (;;) {
    const MachineInstr *copy = registers.getVRegDef(index);
    if (!copy || !copy->isFullCopy() || !copy->getOperand(1).getReg().isVirtual()) return index;
    index = copy->getOperand(1).getReg();
  }
}

void clobberM0(MachineInstr &marker, MCRegister m0, Register saved) {
  MachineBasicBlock &block = *marker.getParent();
  MachineInstrBuilder(*block.getParent(), marker).addReg(m0, RegState::ImplicitDefine);
  if (!saved) return;
  const MCInstrDesc &copy = block.getParent()->getSubtarget().getInstrInfo()->get(TargetOpcode::COPY);
  BuildMI(block, marker, marker.getDebugLoc(), copy, saved).addReg(m0);
  BuildMI(block, std::next(marker.getIterator()), marker.getDebugLoc(), copy, m0).addReg(saved);
}

} // namespace

bool scalarizeIndices(MachineFunction &function, MachineAnalyses &) {
  std::vector<MachineMarker> markers = markersOf(function);
  erase_if(markers, [](const MachineMarker &marker) { return !marker.isIndexed(); });
  if (markers.empty()) return false;
  const AmdgpuNames &names = AmdgpuNames::of(function);
  const TargetInstrInfo &instructions = *function.getSubtarget().getInstrInfo();
  MachineRegisterInfo &registers = function.getRegInfo();
  const TargetRegisterClass &scalars = names.registerClass("SReg_32_XM0_XEXEC");
  const MCRegister m0 = names.reg("M0");
  // Selection sets M0 right before each use, except that uses of one constant may share it across a marker.
  const bool keepsM0 = any_of(registers.def_instructions(m0), [](const MachineInstr &definition) {
    return any_of(definition.explicit_operands(), std::mem_fn(&MachineOperand::isImm));
  });

  for (const MachineMarker &marker : markers) {
    MachineInstr &instruction = *marker.instruction;
    const Register origin = originOf(marker.index().getReg(), registers),
                   scalar = registers.createVirtualRegister(&scalars);
    const bool isScalar = names.registerClass("SReg_32").hasSubClassEq(registers.getRegClass(origin));
    const bool isVector = names.registerClass("VGPR_32").hasSubClassEq(registers.getRegClass(origin));
    BuildMI(*instruction.getParent(), instruction, instruction.getDebugLoc(),
            instructions.get(isScalar ? unsigned{TargetOpcode::COPY} : names.opcode("V_READFIRSTLANE_B32")), scalar)
        .addReg(isScalar || isVector ? origin : marker.index().getReg());
    registers.clearKillFlags(origin);
    marker.index().setReg(scalar);
    InlineAsm::Flag flag(InlineAsm::Kind::RegUse, 1);
    flag.setRegClass(scalars.getID());
    instruction.getOperand(marker.index().getOperandNo() - 1).setImm(flag);
    clobberM0(instruction, m0, keepsM0 ? registers.createVirtualRegister(&scalars) : Register());
  }
  return true;
}

} // namespace regwave::vgpr
