// A scalar load that is not aligned to its size may cross a page, and is then replayed after a fault with half of its
// result in place. So with XNACK it must not overwrite its own address. When si-load-store-opt merges two loads, it
// judges that by the one that comes first in the code, which may be the upper:
//
//   s_load_dword s3, s[0:1], 8       // aligned to 8
//   s_load_dword s2, s[0:1], 4       // both become s_load_dwordx2 s[0:1], s[0:1], 4
//
// This gives such a load the opcode that keeps result and address apart.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

bool mayReplay(const TargetSubtargetInfo &subtarget) {
  return subtarget.checkFeatures("+xnack-support") && !subtarget.getFeatureString().contains("-xnack");
}

} // namespace

bool separateMergedLoads(MachineFunction &function, MachineAnalyses &) {
  using namespace machine;
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &load : block) {
      if (!load.hasOneMemOperand()) continue;
      const StringRef name = nameOf(load);
      if (!name.starts_with("S_") || !name.contains("_LOAD_DWORDX") || !name.ends_with("_IMM")) continue;
      const MachineMemOperand &access = *load.memoperands().front();
      if (access.getAlign().value() >= access.getSize().getValue()) continue;
      if (!mayReplay(function.getSubtarget())) return false;
      load.setDesc(instructionsOf(load).get(AmdgpuNames::of(function).opcode((name + "_ec").str())));
      load.getOperand(0).setIsEarlyClobber();
      changed = true;
    }
  return changed;
}

} // namespace regwave::repairs
