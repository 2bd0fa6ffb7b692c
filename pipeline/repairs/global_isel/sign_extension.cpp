// GlobalISel splits a sign extension within 64 bits of VGPRs in two. If the sign is in the high half, it extends the
// low half in its place:
//
//   ashr (shl i64 %x, 16), 16          ; low = x.low, high = v_bfe_i32 x.low, 0, 16
//
// The extension is given the high half.
#include "pipeline/framework/overrides.h"
#include "pipeline/repairs/global_isel/overrides.h"

#include "llvm/CodeGen/MachineInstr.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/RegisterBankInfo.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

void applyMapping(const RegisterBankInfo &self, MachineIRBuilder &builder,
                  const RegisterBankInfo::OperandsMapper &parts) {
  const MachineInstr &instruction = parts.getMI();
  const bool isSplitWithHighSign = instruction.getOpcode() == TargetOpcode::G_SEXT_INREG &&
                                   instruction.getOperand(2).getImm() > 32 && !parts.getVRegs(1).empty();
  stock<&RegisterBankInfo::applyMappingImpl>(self, builder, parts);
  if (!isSplitWithHighSign) return;
  auto highHalfOf = [&](unsigned operand) { return *std::next(parts.getVRegs(operand).begin()); };
  parts.getMRI().getVRegDef(highHalfOf(0))->getOperand(1).setReg(highHalfOf(1));
}

} // namespace

void mendSignExtensions(const RegisterBankInfo &banks) {
  overrideVirtual<&RegisterBankInfo::applyMappingImpl, applyMapping>(banks);
}

} // namespace regwave::repairs
