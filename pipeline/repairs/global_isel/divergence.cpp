// GlobalISel puts a value in an SGPR whenever its inputs are in SGPRs. But lanes that reach a PHI by different edges,
// or leave a loop on different trips, hold different values of uniform inputs, and all then get the last:
//
//   %value = phi i32 [ %a, %then ], [ %b, %entry ]       ; after a divergent branch
//
// Such a value is given the VGPR bank beforehand, which the selection of banks respects.
#include "pipeline/framework/machine_analyses.h"
#include "pipeline/repairs/global_isel/generic.h"
#include "pipeline/repairs/global_isel/passes.h"

#include "llvm/CodeGen/MachineUniformityAnalysis.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// A saved EXEC has a bit for each lane, so it is right in an SGPR however the lanes diverge.
bool isSavedExec(Register value, const MachineRegisterInfo &values) {
  SmallSetVector<Register, 8> aliases;
  aliases.insert(value);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (const MachineInstr &user : values.use_nodbg_instructions(aliases[next])) {
      if (isIntrinsic(user, Intrinsic::amdgcn_if_break) || isIntrinsic(user, Intrinsic::amdgcn_end_cf)) return true;
      if (is_contained({"SI_ELSE", "SI_LOOP"}, nameOf(user))) return true;
      if ((user.isPHI() || user.isCopy()) && user.getOperand(0).getReg().isVirtual())
        aliases.insert(user.getOperand(0).getReg());
    }
  return false;
}

} // namespace

bool keepDivergentValuesInVgprs(MachineFunction &function, MachineAnalyses &analyses) {
  MachineRegisterInfo &values = function.getRegInfo();
  const auto candidates = instructionsWhere(function, [&](const MachineInstr &instruction) {
    // LLVM has marked each value that leaves a divergent loop, by a copy that also reads EXEC.
    const bool leavesLoop = instruction.isCopy() && instruction.getNumOperands() > 2;
    if (!instruction.isPHI() && !leavesLoop) return false;
    const Register value = instruction.getOperand(0).getReg();
    return value.isVirtual() && !values.getRegClassOrRegBank(value) && values.getType(value) != LLT::scalar(1);
  });
  if (candidates.empty()) return false;

  MachineCycleInfo cycles;
  cycles.compute(function);
  const MachineUniformityInfo uniformity =
      computeMachineUniformityInfo(function, cycles, analyses.dominators(), /*HasBranchDivergence=*/true);
  // These are in vector registers already, and may as well stay in AGPRs.
  DenseSet<Register> matrixPhis;
  auto isMatrix = [&](const MachineOperand &input) {
    const auto *call = dyn_cast_if_present<GIntrinsic>(values.getVRegDef(input.getReg()));
    return call ? Intrinsic::getBaseName(call->getIntrinsicID()).contains("mfma") : matrixPhis.contains(input.getReg());
  };
  bool changed = false;
  for (const MachineInstr *instruction : candidates) {
    const Register result = instruction->getOperand(0).getReg();
    if (instruction->isPHI() && any_of(instruction->all_uses(), isMatrix)) matrixPhis.insert(result);
    if (instruction->isPHI() && !uniformity.isDivergent(result)) continue;
    if (matrixPhis.contains(result) || isSavedExec(result, values)) continue;
    values.setRegBank(result, bankNamed(function, "VGPR"));
    changed = true;
  }
  return changed;
}

} // namespace regwave::repairs
