// The hardware can add one scalar to a register number, for all lanes alike. So there are four ways to reach a window:
//
//   constant index     the register itself
//   uniform index      one indexed move a dword
//   divergent index    selects among all the registers that it can name, or
//                      a loop with one trip for each distinct index in the wave
#include "pipeline/vgpr_arrays/indexing.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace regwave::vgpr {
namespace {

enum class Divergent { Cheaper, Loop, Select };

cl::opt<Divergent> divergentForm("vgpr-arrays-divergent", cl::desc("How to index a VGPR object with a divergent index"),
                                 cl::values(clEnumValN(Divergent::Cheaper, "cost", "Whichever costs less (default)"),
                                            clEnumValN(Divergent::Loop, "loop", "A loop over the distinct indices"),
                                            clEnumValN(Divergent::Select, "select", "Selects among the registers")));

cl::opt<bool> clampsIndices("vgpr-arrays-clamp", cl::init(true),
                            cl::desc("Keep an index that is out of range within its VGPR object (default)"));

/// Counts instructions. How many distinct indices a wave will hold is unknown, and taken as one for every two lanes.
bool prefersSelects(const Window &window, unsigned waveSize, bool writes) {
  if (divergentForm != Divergent::Cheaper) return divergentForm == Divergent::Select;
  constexpr unsigned LoopControl = 6, IndexMode = 2;
  const unsigned positions = window.positions.size();
  const unsigned selects =
      writes ? positions * (1 + window.width) : 2 * Log2_32_Ceil(positions) + (positions - 1) * window.width;
  const unsigned trip = LoopControl + window.width + (writes ? 2 : 1) * (IndexMode + window.width);
  return selects <= trip * std::min(positions, waveSize / 2);
}

class Indexer {
public:
  Indexer(IRBuilderBase &builder, const Window &window, unsigned waveSize)
      : builder(builder), window(window), waveSize(waveSize) {}

  Dwords read() {
    if (window.positions.empty()) return Dwords(window.width, builder.getInt32(0));
    if (window.positions.size() == 1) return readAt(builder.getInt32(window.positions.front()));
    if (!window.isDivergent) return readAt(clampedIndex());
    if (prefersSelects(window, waveSize, /*writes=*/false)) return selectAmong(window.positions);
    return forEachDistinctIndex(window.width, [&](Value *index, Value *isHit, const Dwords &sofar) {
      return select(isHit, readAt(index), sofar);
    });
  }

  void write(const Dwords &values, const Dwords &masks) {
    auto writeWhere = [&](Value *index, Value *isHit) { writeAt(index, isHit, values, masks); };
    if (window.positions.empty()) return;
    if (window.positions.size() == 1) return writeWhere(builder.getInt32(window.positions.front()), nullptr);
    if (!window.isDivergent) return writeWhere(clampedIndex(), nullptr);
    if (prefersSelects(window, waveSize, /*writes=*/true)) {
      for (unsigned position : window.positions)
        writeWhere(builder.getInt32(position), builder.CreateICmpEQ(window.index, builder.getInt32(position)));
      return;
    }
    forEachDistinctIndex(
        0, [&](Value *index, Value *isHit, const Dwords &) { return writeWhere(index, isHit), Dwords(); });
  }

private:
  Value *clampedIndex() {
    if (!window.mayStray || !clampsIndices) return window.index;
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, window.index, builder.getInt32(window.positions.back()));
  }

  /// Reads one dword of the window at a constant or uniform index, or writes it if given a value.
  Value *move(Value *index, unsigned dword, Value *value = nullptr) {
    const unsigned base = window.firstRegister + dword;
    Dwords operands(value ? 1 : 0, value);
    if (const auto *constant = dyn_cast<ConstantInt>(index))
      return emit(builder,
                  {value ? Marker::Write : Marker::Read, {base + static_cast<unsigned>(constant->getZExtValue()), 1}},
                  operands);
    const unsigned lowest = window.mayStray ? 0 : window.positions.front();
    const Registers reach{base + lowest, window.positions.back() - lowest + 1};
    operands.push_back(index);
    return emit(builder, {value ? Marker::IndexedWrite : Marker::IndexedRead, reach, base}, operands);
  }

  Dwords readAt(Value *index) {
    Dwords values;
    for (unsigned dword : seq(window.width)) values.push_back(move(index, dword));
    return values;
  }

  /// Only in the lanes of `isHit`, if there is one. Reads come first, so that moves of one kind stand together.
  void writeAt(Value *index, Value *isHit, Dwords values, const Dwords &masks) {
    Dwords old(window.width);
    for (unsigned dword : seq(window.width))
      if (isHit || !match(masks[dword], m_AllOnes())) old[dword] = move(index, dword);
    for (auto [value, mask, kept] : zip_equal(values, masks, old))
      if (!match(mask, m_AllOnes()))
        value = builder.CreateXor(builder.CreateAnd(builder.CreateXor(value, kept), mask), kept);
    if (isHit) values = select(isHit, values, old);
    for (unsigned dword : seq(window.width)) move(index, dword, values[dword]);
  }

  Dwords select(Value *condition, Dwords ifTrue, const Dwords &ifFalse) {
    for (auto [value, other] : zip_equal(ifTrue, ifFalse)) value = builder.CreateSelect(condition, value, other);
    return ifTrue;
  }

  /// A tree that splits on the highest bit in which the positions differ, so that each level needs one comparison.
  Dwords selectAmong(ArrayRef<unsigned> positions) {
    if (positions.size() == 1) return readAt(builder.getInt32(positions.front()));
    const unsigned bit = bit_floor(positions.front() ^ positions.back());
    const auto lower = positions.take_until([&](unsigned position) { return position & bit; });
    const Dwords ifClear = selectAmong(lower), ifSet = selectAmong(positions.drop_front(lower.size()));
    Value *&isSet = bitTests[bit];
    if (!isSet) isSet = builder.CreateIsNotNull(builder.CreateAnd(window.index, bit));
    return select(isSet, ifSet, ifClear);
  }

  /// The loop is uniform and leaves EXEC alone, so the structuriser has nothing to move out of it. Each trip hands
  /// `carried` dwords to the next.
  Dwords forEachDistinctIndex(unsigned carried, function_ref<Dwords(Value *, Value *, const Dwords &)> body) {
    Type *dword = builder.getInt32Ty(), *laneMask = builder.getIntNTy(waveSize);
    auto ballot = [&](Value *condition) {
      return builder.CreateIntrinsic(Intrinsic::amdgcn_ballot, laneMask, condition);
    };
    Value *indices = clampedIndex(), *active = ballot(builder.getTrue());
    Instruction *next = &*builder.GetInsertPoint();
    BasicBlock *entry = next->getParent(), *loop = entry->splitBasicBlock(next, "vgpr.index");
    BasicBlock *exit = loop->splitBasicBlock(next, "vgpr.indexed");
    loop->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(loop);
    auto carry = [&](Value *initial) {
      PHINode *phi = builder.CreatePHI(initial->getType(), 2);
      phi->addIncoming(initial, entry);
      return phi;
    };
    PHINode *waiting = carry(active);
    Dwords sofar(carried);
    for (Value *&value : sofar) value = carry(builder.getInt32(0));

    Value *lane =
        builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::cttz, waiting, builder.getTrue()), dword);
    Value *index = builder.CreateIntrinsic(Intrinsic::amdgcn_readlane, dword, {indices, lane});
    Value *isHit = builder.CreateICmpEQ(indices, index);
    Dwords results = body(index, isHit, sofar);
    Value *left = builder.CreateAnd(waiting, builder.CreateNot(ballot(isHit)));
    builder.CreateCondBr(builder.CreateIsNotNull(left), loop, exit);

    waiting->addIncoming(left, loop);
    for (auto [phi, result] : zip_equal(sofar, results)) cast<PHINode>(phi)->addIncoming(result, loop);
    builder.SetInsertPoint(next);
    return results;
  }

  IRBuilderBase &builder;
  const Window &window;
  const unsigned waveSize;
  SmallDenseMap<unsigned, Value *, 8> bitTests;
};

} // namespace

Dwords readWindow(IRBuilderBase &builder, const Window &window, unsigned waveSize) {
  return Indexer(builder, window, waveSize).read();
}

void writeWindow(IRBuilderBase &builder, const Window &window, unsigned waveSize, const Dwords &values,
                 const Dwords &masks) {
  Indexer(builder, window, waveSize).write(values, masks);
}

} // namespace regwave::vgpr
