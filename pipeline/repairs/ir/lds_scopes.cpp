// AMDGPULowerModuleLDS notes on each instruction that takes the address of one LDS variable that it touches no other.
// That is false if the instruction reaches memory in a second way:
//
//   b[0] = 1;
//   copy(a, wanted ? b : c);    // is said to touch only a
//   x = b[0];                   // becomes 1
//
// This drops the notes from those calls, and from stores of such an address.
#include "pipeline/repairs/ir/passes.h"

#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

bool mayPointIntoLds(const Value *value) {
  const Type *type = value->getType();
  return type->isPtrOrPtrVectorTy() && (type->getPointerAddressSpace() == AMDGPUAS::LOCAL_ADDRESS ||
                                        type->getPointerAddressSpace() == AMDGPUAS::FLAT_ADDRESS);
}

/// Whether at most `steps` offsets and casts lead from an LDS variable to the pointer.
bool isDerivedFromVariable(const Value *pointer, unsigned steps) {
  for (; steps && isa<GEPOperator, AddrSpaceCastOperator>(pointer); --steps)
    pointer = cast<User>(pointer)->getOperand(0);
  return isa<GlobalVariable>(pointer) && cast<GlobalVariable>(pointer)->getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS;
}

// The pass follows up to five steps from a variable. Constant ones, such as that to the variable's place, are not told
// apart from them here.
bool mayBeFollowed(const Value *pointer) { return isDerivedFromVariable(pointer, 16); }
bool isSurelyFollowed(const Value *pointer) { return isDerivedFromVariable(pointer, 4); }

bool hasFalseScopes(const Instruction &instruction) {
  if (!instruction.hasMetadata(LLVMContext::MD_noalias) || none_of(instruction.operand_values(), mayBeFollowed))
    return false;
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (call && !call->getIntrinsicID() && !call->onlyAccessesInaccessibleMemOrArgMem()) return true;
  const auto pointers = to_vector(make_filter_range(instruction.operand_values(), [](const Value *operand) {
    return mayPointIntoLds(operand) && !isa<Function>(operand);
  }));
  return pointers.size() > 1 && !all_of(pointers, isSurelyFollowed);
}

} // namespace

bool dropFalseLdsScopes(Function &function, const TargetMachine &, FunctionAnalysisManager &) {
  bool changed = false;
  for (Instruction &instruction : make_filter_range(instructions(function), hasFalseScopes)) {
    instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
    instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    changed = true;
  }
  return changed;
}

} // namespace regwave::repairs
