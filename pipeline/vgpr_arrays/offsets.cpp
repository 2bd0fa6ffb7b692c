#include "pipeline/vgpr_arrays/offsets.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"

#include <numeric>

using namespace llvm;

namespace regwave::vgpr {
namespace {

Value *multiplyAdd(IRBuilderBase &builder, Value *variable, uint32_t factor, uint32_t addend = 0) {
  if (!variable) return builder.getInt32(addend);
  if (factor != 1) variable = builder.CreateMul(variable, builder.getInt32(factor));
  return addend ? builder.CreateAdd(variable, builder.getInt32(addend)) : variable;
}

Offset plusTerm(IRBuilderBase &builder, Offset offset, Value *index, uint32_t scale) {
  if (scale == 0) return offset;
  const uint32_t stride = std::gcd(offset.stride, scale);
  Value *sum = multiplyAdd(builder, builder.CreateSExtOrTrunc(index, builder.getInt32Ty()), scale / stride);
  if (offset.variable) sum = builder.CreateAdd(multiplyAdd(builder, offset.variable, offset.stride / stride), sum);
  return {sum, stride, offset.constant};
}

Offset plusIndices(IRBuilderBase &builder, Offset offset, GetElementPtrInst &address) {
  const DataLayout &layout = address.getDataLayout();
  const unsigned width = layout.getIndexTypeSizeInBits(address.getType());
  SmallMapVector<Value *, APInt, 4> terms;
  APInt constant(width, 0);
  address.collectOffset(layout, width, terms, constant);
  for (const auto &[index, scale] : terms)
    offset = plusTerm(builder, offset, index, scale.getLoBits(32).getZExtValue());
  offset.constant = static_cast<int32_t>(offset.constant + constant.getLoBits(32).getZExtValue());
  return offset;
}

} // namespace

Value *Offset::inBytes(IRBuilderBase &builder) const { return multiplyAdd(builder, variable, stride, constant); }

Value *Offset::inDwords(IRBuilderBase &builder) const {
  if (stride % DwordBytes != 0) return builder.CreateLShr(inBytes(builder), 2);
  return multiplyAdd(builder, variable, stride / DwordBytes, constant >> 2);
}

// Objects lie far from each other and from real private addresses, and are aligned as any alloca can need.
Offsets::Offsets(const Object &object) : object(object), base((1 << 30) + (object.placement()->first << 16)) {
  for (const Variable &variable : object.variables)
    known[variable.alloca] = {.constant = static_cast<int32_t>(variable.offset)};
}

Offset Offsets::of(Value *pointer) {
  if (!object.hasPointer(pointer)) return {.constant = -base};
  if (const auto found = known.find(pointer); found != known.end()) return found->second;
  const Offset offset = derive(*cast<Instruction>(pointer));
  return known[pointer] = offset;
}

Value *Offsets::addressOf(IRBuilderBase &builder, Value *pointer) {
  return builder.CreateAdd(of(pointer).inBytes(builder), builder.getInt32(base));
}

Offset Offsets::derive(Instruction &pointer) {
  IRBuilder<> builder(&pointer);
  if (auto *phi = dyn_cast<PHINode>(&pointer)) {
    PHINode *merged = builder.CreatePHI(builder.getInt32Ty(), phi->getNumIncomingValues());
    known[phi] = {merged, 1};
    for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks())) {
      builder.SetInsertPoint(block->getTerminator());
      // A block that is listed twice must bring the same value both times.
      const int earlier = merged->getBasicBlockIndex(block);
      merged->addIncoming(earlier < 0 ? of(incoming).inBytes(builder) : merged->getIncomingValue(earlier), block);
    }
    return {merged, 1};
  }
  if (auto *select = dyn_cast<SelectInst>(&pointer)) {
    Value *ifTrue = of(select->getTrueValue()).inBytes(builder),
          *ifFalse = of(select->getFalseValue()).inBytes(builder);
    return {builder.CreateSelect(select->getCondition(), ifTrue, ifFalse), 1};
  }
  const Offset operand = of(pointer.getOperand(0));
  auto *address = dyn_cast<GetElementPtrInst>(&pointer);
  return address ? plusIndices(builder, operand, *address) : operand;
}

} // namespace regwave::vgpr
