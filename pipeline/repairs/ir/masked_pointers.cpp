// InferAddressSpaces moves a mask from a flat pointer to the LDS or scratch pointer that it was made from. There, null
// has all bits set, so the mask turns it into an address:
//
//   %flat = addrspacecast ptr addrspace(3) %null to ptr
//   %aligned = call ptr @llvm.ptrmask(ptr %flat, i64 -16)    ; no longer equals null
//
// The moved mask now spares null, unless the pointer is known to be something else.
#include "pipeline/repairs/ir/target_info.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace regwave::repairs {

Value *moveToAddressSpace(const TargetInfo &self, IntrinsicInst *call, Value *flat, Value *specific) {
  Value *result = stock<&TargetInfo::rewriteIntrinsicWithAddressSpace>(self, call, flat, specific);
  auto *moved = dyn_cast_or_null<IntrinsicInst>(result);
  if (!moved || moved->getIntrinsicID() != Intrinsic::ptrmask) return result;
  Value *mask = moved->getArgOperand(1);
  if (!mask->getType()->isIntegerTy(32) || isa<AllocaInst, GlobalVariable>(getUnderlyingObject(flat)) ||
      isKnownNonZero(flat, SimplifyQuery(call->getDataLayout(), call)))
    return result;
  IRBuilder<> builder(moved);
  moved->setArgOperand(1, builder.CreateSelect(builder.CreateIsNull(flat), builder.getInt32(-1), mask));
  return result;
}

} // namespace regwave::repairs
