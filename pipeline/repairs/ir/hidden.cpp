#include "pipeline/repairs/ir/hidden.h"

#include "pipeline/repairs/ir/passes.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace regwave::repairs {

constexpr StringLiteral Hidden = "regwave.hidden";

void hide(Use &operand) {
  auto *freeze = new FreezeInst(operand, "", cast<Instruction>(operand.getUser())->getIterator());
  freeze->setMetadata(Hidden, MDNode::get(freeze->getContext(), {}));
  operand = freeze;
}

bool revealHidden(Function &function, const TargetMachine &, FunctionAnalysisManager &) {
  bool changed = false;
  for (Instruction &freeze : make_early_inc_range(instructions(function))) {
    if (!isa<FreezeInst>(freeze) || !freeze.hasMetadata(Hidden)) continue;
    freeze.replaceAllUsesWith(freeze.getOperand(0));
    freeze.eraseFromParent();
    changed = true;
  }
  return changed;
}

} // namespace regwave::repairs
