// Two passes of the back end trip over what is only a hint to the optimiser:
//
//   define amdgpu_kernel void @k(i8 range(i8 0, 4) %a)    ; the range goes to the load of the whole dword
//   %q = call ptr @llvm.launder.invariant.group(ptr %p)   ; in an array that is moved to LDS, %q becomes its start
//
// The first hint is dropped. The second pointer is hidden, which keeps its array out of LDS.
#include "pipeline/repairs/ir/hidden.h"
#include "pipeline/repairs/ir/passes.h"

#include "llvm/IR/DataLayout.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

bool dropBoundsOfNarrowArgument(Argument &argument) {
  Type *type = argument.getType();
  if (type->isAggregateType() || argument.getParent()->getDataLayout().getTypeSizeInBits(type) >= 32) return false;
  if (!argument.hasAttribute(Attribute::Range) && !argument.hasAttribute(Attribute::NoFPClass)) return false;
  argument.removeAttr(Attribute::Range);
  argument.removeAttr(Attribute::NoFPClass);
  return true;
}

bool hideLaunderedElement(Instruction &instruction) {
  if (!instruction.isLaunderOrStripInvariantGroup() || isa<AllocaInst>(instruction.getOperand(0)) ||
      instruction.getType()->getPointerAddressSpace() != AMDGPUAS::PRIVATE_ADDRESS)
    return false;
  hide(instruction.getOperandUse(0));
  return true;
}

} // namespace

bool guardHints(Function &function, const TargetMachine &, FunctionAnalysisManager &) {
  bool changed = false;
  if (function.getCallingConv() == CallingConv::AMDGPU_KERNEL)
    for (Argument &argument : function.args()) changed |= dropBoundsOfNarrowArgument(argument);
  for (Instruction &instruction : instructions(function)) changed |= hideLaunderedElement(instruction);
  return changed;
}

} // namespace regwave::repairs
