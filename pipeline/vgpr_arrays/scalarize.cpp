// A marker takes its uniform index in a VGPR, and the hardware wants it in an SGPR:
//
//   %2:vgpr_32 = COPY %1:sreg_32
//   INLINEASM "regwave.vgpr.read.at ..." %2      ; takes %1 instead
//
// An index that the vector unit computed is read from the first active lane.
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

} // namespace

bool scalarizeIndices(MachineFunction &function, MachineAnalyses &) {
  std::vector<MachineMarker> markers = markersOf(function);
  erase_if(markers, [](const MachineMarker &marker) { return !marker.isIndexed(); });
  if (markers.empty()) return false;
  const AmdgpuNames &names = AmdgpuNames::of(function);
  const TargetInstrInfo &instructions = *function.getSubtarget().getInstrInfo();
  MachineRegisterInfo &registers = function.getRegInfo();
  const TargetRegisterClass &scalars = names.registerClass("SReg_32_XM0_XEXEC");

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
  }
  return true;
}

} // namespace regwave::vgpr
