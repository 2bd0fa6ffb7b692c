#include "pipeline/repairs/global_isel/overrides.h"

#include "pipeline/repairs/global_isel/passes.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

namespace regwave::repairs {

bool overrideGlobalIsel(llvm::MachineFunction &function, MachineAnalyses &) {
  const llvm::TargetSubtargetInfo &gpu = function.getSubtarget();
  mendProducts(*gpu.getLegalizerInfo());
  mendInstructionSelector(*gpu.getInstructionSelector());
  return false;
}

} // namespace regwave::repairs
