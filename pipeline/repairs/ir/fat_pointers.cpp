// AMDGPULowerBufferFatPointers, which turns pointers in address space 7 into buffer instructions, has three faults:
//
//   load [2 x <3 x i32>], ptr addrspace(7) %p         ; reads the second vector from byte 12, not 16
//   load {i32, ptr addrspace(7)}, ptr %q              ; lays the struct out anew, with an i160 for the pointer
//   cmpxchg weak ptr addrspace(7) %p, i32 1, i32 2    ; leaves its flag of success undefined
//
// So such aggregates are taken apart beforehand, at the offsets that they really have, and the exchange is made strong.
#include "pipeline/repairs/ir/passes.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

bool isFat(const Type *type) {
  return type->isPointerTy() && type->getPointerAddressSpace() == AMDGPUAS::BUFFER_FAT_POINTER;
}

bool holdsFatPointer(Type *type) { return isFat(type) || any_of(type->subtypes(), holdsFatPointer); }

bool holdsPaddedArray(Type *type, const DataLayout &layout) {
  return type->isAggregateType() && any_of(type->subtypes(), [&](Type *part) {
           return holdsPaddedArray(part, layout) ||
                  (type->isArrayTy() && layout.getTypeStoreSize(part) != layout.getTypeAllocSize(part));
         });
}

bool isMislaid(Instruction &access) {
  Type *type = getLoadStoreType(&access);
  return type->isAggregateType() && (holdsFatPointer(type) || (isFat(getLoadStorePointerOperand(&access)->getType()) &&
                                                               holdsPaddedArray(type, access.getDataLayout())));
}

/// Calls `visit` with the indices, the type and the offset of each scalar or vector in `type`.
void forEachLeaf(Type *type, const DataLayout &layout, function_ref<void(ArrayRef<unsigned>, Type *, uint64_t)> visit,
                 SmallVector<unsigned> path = {}, uint64_t offset = 0) {
  if (!type->isAggregateType()) return visit(path, type, offset);
  auto *record = dyn_cast<StructType>(type);
  path.push_back(0);
  for (unsigned &index = path.back(); index < (record ? record->getNumElements() : type->getArrayNumElements());
       ++index) {
    Type *part = type->getContainedType(record ? index : 0);
    const TypeSize start =
        record ? layout.getStructLayout(record)->getElementOffset(index) : layout.getTypeAllocSize(part) * index;
    forEachLeaf(part, layout, visit, path, offset + start.getFixedValue());
  }
}

void split(Instruction &access) {
  IRBuilder<> builder(&access);
  const bool loads = isa<LoadInst>(access);
  Value *whole = loads ? PoisonValue::get(access.getType()) : access.getOperand(0);
  forEachLeaf(whole->getType(), access.getDataLayout(), [&](ArrayRef<unsigned> path, Type *type, uint64_t offset) {
    Value *place = builder.CreatePtrAdd(getLoadStorePointerOperand(&access), builder.getInt32(offset));
    const Align alignment = commonAlignment(getLoadStoreAlignment(&access), offset);
    if (loads)
      whole = builder.CreateInsertValue(whole, builder.CreateAlignedLoad(type, place, alignment, access.isVolatile()),
                                        path);
    else
      builder.CreateAlignedStore(builder.CreateExtractValue(whole, path), place, alignment, access.isVolatile());
  });
  if (loads) access.replaceAllUsesWith(whole);
  access.eraseFromParent();
}

bool repair(Instruction &instruction) {
  const DataLayout &layout = instruction.getDataLayout();
  if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    if (!exchange->isWeak() || !isFat(exchange->getPointerOperand()->getType())) return false;
    exchange->setWeak(false);
  } else if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
    Type *type = variable->getAllocatedType();
    if (!holdsFatPointer(type)) return false;
    variable->setAllocatedType(ArrayType::get(Type::getInt8Ty(type->getContext()), layout.getTypeAllocSize(type)));
  } else if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
    if (!holdsFatPointer(address->getSourceElementType())) return false;
    IRBuilder<> builder(address);
    address->replaceAllUsesWith(
        builder.CreatePtrAdd(address->getPointerOperand(), emitGEPOffset(&builder, layout, address)));
    address->eraseFromParent();
  } else if (isa<LoadInst, StoreInst>(instruction) && isMislaid(instruction)) {
    split(instruction);
  } else {
    return false;
  }
  return true;
}

} // namespace

bool layOutFatPointers(Function &function, const TargetMachine &, FunctionAnalysisManager &) {
  bool changed = false;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) changed |= repair(instruction);
  return changed;
}

} // namespace regwave::repairs
