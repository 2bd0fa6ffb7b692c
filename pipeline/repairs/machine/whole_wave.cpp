// What a whole-wave region computes needs registers of its own, since it writes the lanes that are off outside it. LLVM
// reserves them only for values that must be in VGPRs. On CDNA a load may go to an AGPR too, and gets an ordinary one:
//
//   s_or_saveexec_b64 s[0:1], -1
//   ds_read_b64 v[0:1], v2           // v0 holds a value of the other side of the branch
//
// This confines such values to VGPRs.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

using namespace llvm;

namespace regwave::repairs {

bool keepWholeWaveInVgprs(MachineFunction &function, MachineAnalyses &) {
  using namespace machine;
  MachineRegisterInfo &registers = function.getRegInfo();
  const TargetRegisterInfo &info = *registers.getTargetRegisterInfo();
  bool changed = false;
  for (const MachineBasicBlock &block : function) {
    bool isInRegion = false;
    for (const MachineInstr &instruction : block) {
      if (const StringRef name = nameOf(instruction); name.contains("_STRICT_W"))
        isInRegion = name.starts_with("ENTER");
      if (!isInRegion) continue;
      for (const MachineOperand &result : instruction.defs()) {
        if (!isVirtual(result)) continue;
        const TargetRegisterClass *either = registers.getRegClass(result.getReg());
        if (!StringRef(info.getRegClassName(either)).starts_with("AV_")) continue;
        const unsigned bits = info.getRegSizeInBits(*either);
        const std::string name = (bits == 32 ? "VGPR_" : "VReg_") + std::to_string(bits);
        changed |=
            registers.constrainRegClass(result.getReg(), &AmdgpuNames::of(function).registerClass(name)) != nullptr;
      }
    }
  }
  return changed;
}

} // namespace regwave::repairs
