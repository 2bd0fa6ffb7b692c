// SelectionDAG cannot select a ballot that is narrower than the wave:
//
//   %mask = call i32 @llvm.amdgcn.ballot.i32(i1 %c)    ; in wave64: "Cannot select SETCC"
//
// It becomes the low half of a whole ballot.
#include "pipeline/repairs/selection/passes.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace regwave::repairs {

bool widenBallots(Function &function, const TargetMachine &target, FunctionAnalysisManager &) {
  Function *narrow = function.getParent()->getFunction("llvm.amdgcn.ballot.i32");
  if (!narrow || !target.getSubtargetImpl(function)->checkFeatures("+wavefrontsize64")) return false;
  bool changed = false;
  for (User *user : make_early_inc_range(narrow->users())) {
    auto *call = dyn_cast<CallInst>(user);
    if (!call || call->getFunction() != &function) continue;
    IRBuilder<> builder(call);
    SmallVector<OperandBundleDef> convergence;
    call->getOperandBundlesAsDefs(convergence);
    Function *wide =
        Intrinsic::getOrInsertDeclaration(function.getParent(), Intrinsic::amdgcn_ballot, builder.getInt64Ty());
    call->replaceAllUsesWith(
        builder.CreateTrunc(builder.CreateCall(wide, call->getArgOperand(0), convergence), call->getType()));
    call->eraseFromParent();
    changed = true;
  }
  return changed;
}

} // namespace regwave::repairs
