// si-pre-emit-peephole deletes the AND with EXEC between a vector comparison and its branch, since it leaves VCC as it
// is. But a select may be reading the AND's other result, SCC:
//
//   v_cmp_gt_i64 vcc, s[4:5], v[0:1]
//   s_and_b64 vcc, exec, vcc         // is deleted
//   s_cselect_b32 s0, s1, s2
//   s_cbranch_vccnz ...
//
// Where SCC is live, a marker without code hides the comparison from the pass.
#include "pipeline/repairs/machine/code.h"
#include "pipeline/repairs/machine/passes.h"

using namespace llvm;

namespace regwave::repairs {

bool keepLiveScc(MachineFunction &function, MachineAnalyses &) {
  using namespace machine;
  const TargetRegisterInfo *info = function.getSubtarget().getRegisterInfo();
  bool changed = false;
  for (MachineBasicBlock &block : function) {
    const auto branch = block.getFirstTerminator();
    if (branch == block.end() || !nameOf(*branch).starts_with("S_CBRANCH_VCC")) continue;
    const Register vcc = branch->getOperand(1).getReg();
    const auto mask = find_if(reverse(block), [&](MachineInstr &each) { return each.modifiesRegister(vcc, info); });
    if (mask == block.rend() || !nameOf(*mask).starts_with("S_AND_B") || !mask->readsRegister(vcc, info)) continue;
    const MachineOperand &scc = mask->getOperand(3);
    if (scc.isDead() || block.computeRegisterLiveness(info, scc.getReg(), std::next(mask.getReverse()), block.size()) ==
                            MachineBasicBlock::LQR_Dead)
      continue;
    const Register result = mask->getOperand(0).getReg();
    BuildMI(block, *mask, mask->getDebugLoc(), instructionsOf(*mask).get(TargetOpcode::KILL), result).addReg(result);
    changed = true;
  }
  return changed;
}

} // namespace regwave::repairs
