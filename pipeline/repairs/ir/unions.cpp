// Clang passes and returns a union of 9 to 64 bytes as one of its members, and so loses what lies in that one's
// padding:
//
//   union U { struct { char tag; double y; } padded; int words[4]; };
//   __device__ int second(U u) { return u.words[1]; }    // gets only tag and y
//
// Those bytes become further arguments and further results. They come last, so the others stay in the registers where
// code from stock Clang has them. Clang loads each such value straight from its object and stores it straight into the
// next, which shows where the bytes are.
#include "pipeline/repairs/ir/unions.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

constexpr StringLiteral Done = "regwave.whole.unions";

/// Up to a dword of padding.
struct Gap {
  uint64_t offset;
  Type *type;
};
using Gaps = SmallVector<Gap, 2>;

bool isUnion(Type *type) {
  auto *record = dyn_cast<StructType>(type);
  return record && record->hasName() && record->getName().starts_with("union.");
}

uint64_t offsetOfPart(Type *aggregate, unsigned index, const DataLayout &layout) {
  if (auto *record = dyn_cast<StructType>(aggregate)) return layout.getStructLayout(record)->getElementOffset(index);
  return layout.getTypeAllocSize(aggregate->getArrayElementType()) * index;
}

void markLostBytes(Type *type, uint64_t offset, const DataLayout &layout, BitVector &lost) {
  if (!type->isAggregateType()) {
    lost.reset(offset, offset + layout.getTypeStoreSize(type));
    return;
  }
  if (isUnion(type)) lost.set(offset, offset + layout.getTypeAllocSize(type));
  for (const unsigned index :
       seq<unsigned>(type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements()))
    markLostBytes(ExtractValueInst::getIndexedType(type, index), offset + offsetOfPart(type, index, layout), layout,
                  lost);
}

/// Adds the gaps of the object that `value` was loaded from.
void loadGaps(Value *value, const Gaps &gaps, SmallVectorImpl<Value *> &pieces) {
  auto *load = dyn_cast<LoadInst>(value);
  for (const auto &[offset, type] : gaps) {
    if (!load) {
      pieces.push_back(Constant::getNullValue(type));
      continue;
    }
    IRBuilder<> builder(load);
    Value *place = builder.CreatePtrAdd(load->getPointerOperand(), builder.getInt32(offset));
    pieces.push_back(builder.CreateAlignedLoad(type, place, commonAlignment(load->getAlign(), offset)));
  }
}

/// The last store of a part of a value, and where in the value that part starts.
struct PartStore {
  StoreInst *store = nullptr;
  uint64_t start = 0;
};

void findLastStore(Value *part, uint64_t start, PartStore &last) {
  for (User *user : part->users()) {
    if (auto *store = dyn_cast<StoreInst>(user)) {
      if (!last.store || (last.store->getParent() == store->getParent() && last.store->comesBefore(store)))
        last = {store, start};
    } else if (auto *inner = dyn_cast<ExtractValueInst>(user); inner && inner->getNumIndices() == 1) {
      findLastStore(inner, start + offsetOfPart(part->getType(), *inner->idx_begin(), inner->getDataLayout()), last);
    }
  }
}

/// Fills the gaps of the object that `value` is stored into. A store of a struct leaves its padding undefined.
void storeGaps(Value *value, const Gaps &gaps, ArrayRef<Value *> pieces) {
  PartStore last;
  if (!gaps.empty()) findLastStore(value, 0, last);
  if (!last.store) return;
  IRBuilder<> builder(last.store->getNextNode());
  for (const auto &[gap, piece] : zip(gaps, pieces)) {
    const auto distance = static_cast<int64_t>(gap.offset - last.start);
    Value *place = builder.CreatePtrAdd(last.store->getPointerOperand(), builder.getInt64(distance));
    builder.CreateAlignedStore(piece, place, commonAlignment(last.store->getAlign(), std::abs(distance)));
  }
}

class Widener {
public:
  explicit Widener(Module &module) : module(module) {
    for (StructType *type : module.getIdentifiedStructTypes())
      if (isUnion(type) && type->getNumElements() > 0) storageTypes.insert(type->getElementType(0));
  }

  bool run() {
    if (storageTypes.empty()) return false;
    SmallVector<Function *> functions;
    SmallVector<CallInst *> calls;
    SmallPtrSet<FunctionType *, 2> forwarded;
    for (Function &function : module) {
      if (!function.isIntrinsic() && function.getCallingConv() != CallingConv::AMDGPU_KERNEL &&
          losesBytes(function.getFunctionType()))
        functions.push_back(&function);
      for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallInst>(&instruction);
        if (!call || call->isInlineAsm() || call->getIntrinsicID() || !losesBytes(call->getFunctionType())) continue;
        calls.push_back(call);
        // Its arguments and result do not pass through objects.
        if (call->isMustTailCall()) forwarded.insert(call->getFunctionType());
      }
    }
    for (CallInst *call : calls)
      if (!forwarded.contains(call->getFunctionType())) widen(*call);
    for (Function *function : functions)
      if (!forwarded.contains(function->getFunctionType())) widen(*function);
    return !calls.empty() || !functions.empty();
  }

private:
  /// A union that is itself an argument shows only as its member's type.
  Gaps gapsOf(Type *type) const {
    if (!type->isAggregateType() && !isa<FixedVectorType>(type)) return {};
    BitVector lost(module.getDataLayout().getTypeAllocSize(type), storageTypes.contains(type));
    markLostBytes(type, 0, module.getDataLayout(), lost);
    Gaps gaps;
    for (int first = lost.find_first(); first >= 0;) {
      unsigned end = first + 1;
      while (end % 4 != 0 && end < lost.size() && lost[end]) ++end;
      gaps.push_back({static_cast<uint64_t>(first), Type::getIntNTy(type->getContext(), (end - first) * 8)});
      first = lost.find_next(end - 1);
    }
    return gaps;
  }

  bool losesBytes(FunctionType *type) const { return !type->isVarArg() && widened(type) != type; }

  FunctionType *widened(FunctionType *type) const {
    SmallVector<Type *> parameters(type->params()), results{type->getReturnType()};
    for (Type *parameter : type->params())
      for (const Gap &gap : gapsOf(parameter)) parameters.push_back(gap.type);
    for (const Gap &gap : gapsOf(type->getReturnType())) results.push_back(gap.type);
    return FunctionType::get(results.size() > 1 ? StructType::get(type->getContext(), results) : results.front(),
                             parameters, false);
  }

  AttributeList widened(AttributeList attributes, Type *result) const {
    return gapsOf(result).empty() ? attributes
                                  : attributes.removeAttributesAtIndex(module.getContext(), AttributeList::ReturnIndex);
  }

  void widen(CallInst &call) const {
    SmallVector<Value *> arguments(call.args());
    for (Value *argument : call.args()) loadGaps(argument, gapsOf(argument->getType()), arguments);
    IRBuilder<> builder(&call);
    CallInst *wide = builder.CreateCall(widened(call.getFunctionType()), call.getCalledOperand(), arguments);
    wide->setCallingConv(call.getCallingConv());
    wide->setAttributes(widened(call.getAttributes(), call.getType()));
    const Gaps gaps = gapsOf(call.getType());
    SmallVector<Value *> pieces;
    for (const unsigned index : seq(gaps.size())) pieces.push_back(builder.CreateExtractValue(wide, index + 1));
    storeGaps(&call, gaps, pieces);
    call.replaceAllUsesWith(gaps.empty() ? wide : builder.CreateExtractValue(wide, 0));
    call.eraseFromParent();
  }

  void widen(Function &function) const {
    Function *wide =
        Function::Create(widened(function.getFunctionType()), function.getLinkage(), function.getAddressSpace());
    module.getFunctionList().insert(function.getIterator(), wide);
    wide->copyAttributesFrom(&function);
    wide->setAttributes(widened(function.getAttributes(), function.getReturnType()));
    wide->setComdat(function.getComdat());
    wide->copyMetadata(&function, 0);
    wide->takeName(&function);
    wide->splice(wide->begin(), &function);

    const SmallVector<Value *> added(make_pointer_range(drop_begin(wide->args(), function.arg_size())));
    ArrayRef<Value *> pieces = added;
    for (Argument &argument : function.args()) {
      const Gaps gaps = gapsOf(argument.getType());
      storeGaps(&argument, gaps, pieces);
      pieces = pieces.drop_front(gaps.size());
      argument.replaceAllUsesWith(wide->getArg(argument.getArgNo()));
    }
    if (const Gaps gaps = gapsOf(function.getReturnType()); !gaps.empty())
      for (BasicBlock &block : *wide)
        if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator())) widen(*exit, gaps);
    function.replaceAllUsesWith(wide);
    function.eraseFromParent();
  }

  static void widen(ReturnInst &exit, const Gaps &gaps) {
    SmallVector<Value *> results{exit.getReturnValue()};
    loadGaps(exit.getReturnValue(), gaps, results);
    IRBuilder<>(&exit).CreateAggregateRet(results.data(), results.size());
    exit.eraseFromParent();
  }

  Module &module;
  SmallPtrSet<Type *, 8> storageTypes;
};

} // namespace

bool passUnionsWhole(Module &module) {
  // IR that has been through here may be compiled again.
  if (module.getNamedMetadata(Done) || !Widener(module).run()) return false;
  module.getOrInsertNamedMetadata(Done);
  return true;
}

} // namespace regwave::repairs
