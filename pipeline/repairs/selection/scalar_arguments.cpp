// Where scratch is reached through a descriptor in s[0:3], a callee looks for its `inreg` arguments past that, but the
// caller writes them over it:
//
//   call i32 @f(i32 inreg %a)    ; passes s0, and f reads s16
//
// A module that makes such a call passes those arguments in VGPRs, like any others.
#include "pipeline/repairs/selection/passes.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

template <class CallOrFunction> bool hasScalarArguments(const CallOrFunction &each) {
  return is_contained({CallingConv::C, CallingConv::Fast, CallingConv::Cold}, each.getCallingConv()) &&
         each.getAttributes().hasAttrSomewhere(Attribute::InReg);
}

template <class CallOrFunction> void passInVgprs(CallOrFunction &each) {
  for (unsigned argument = 0; argument < each.arg_size(); ++argument) each.removeParamAttr(argument, Attribute::InReg);
}

bool hasScratchDescriptor(const Function &function, const TargetMachine &target) {
  return target.getSubtargetImpl(function)->checkFeatures("-architected-flat-scratch,-enable-flat-scratch");
}

} // namespace

bool spareScratchDescriptor(Module &module, const TargetMachine &target, FunctionAnalysisManager &) {
  bool changed = false;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      auto *call = dyn_cast<CallBase>(&instruction);
      if (!call || !hasScalarArguments(*call) || call->getIntrinsicID() || !hasScratchDescriptor(function, target))
        continue;
      passInVgprs(*call);
      changed = true;
    }
  if (!changed) return false;
  for (Function &function : module)
    if (!function.isIntrinsic() && hasScalarArguments(function)) passInVgprs(function);
  return true;
}

} // namespace regwave::repairs
