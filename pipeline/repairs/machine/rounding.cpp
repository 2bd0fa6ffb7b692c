// si-mode-register switches the rounding mode for llvm.fptrunc.round, and back only for the function's own arithmetic.
// A caller or callee then rounds its halves and doubles that way:
//
//   s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 1), 1
//   v_cvt_f16_f32 v0, v0
//   s_setpc_b64 s[30:31]
//
// This sets the default again before each call and return of such a function.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

#include "llvm/IR/Function.h"

using namespace llvm;

namespace regwave::repairs {

bool restoreRounding(MachineFunction &function, MachineAnalyses &) {
  using namespace machine;
  // hwreg(HW_REG_MODE, 2, 2), which holds the rounding of halves and doubles.
  constexpr int64_t RoundingField = 1 | 2 << 6 | (2 - 1) << 11, ToNearest = 0;
  const bool isKernel = function.getFunction().hasKernelCallingConv();
  bool switchesMode = false;
  SmallVector<MachineInstr *> exits;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block) {
      switchesMode |= nameOf(instruction).starts_with("FPTRUNC_ROUND_");
      if (instruction.isCall() || (instruction.isReturn() && !isKernel)) exits.push_back(&instruction);
    }
  if (!switchesMode) return false;
  for (MachineInstr *exit : exits)
    BuildMI(*exit->getParent(), *exit, exit->getDebugLoc(),
            instructionsOf(*exit).get(AmdgpuNames::of(function).opcode("S_SETREG_IMM32_B32")))
        .addImm(ToNearest)
        .addImm(RoundingField);
  return !exits.empty();
}

} // namespace regwave::repairs
