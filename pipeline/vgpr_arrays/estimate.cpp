#include "pipeline/vgpr_arrays/estimate.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace regwave::vgpr {
namespace {

// In cycles, for CDNA. A CU's port moves a wave's dword in 4, and its 4 SIMDs share it.
constexpr double Issue = 4, PortPerDword = 16, ShortLatency = 60, CacheLatency = 125, SecondCacheLatency = 237,
                 MemoryLatency = 600;
/// What each lane has of a 32 KiB cache, with only one wave on each SIMD.
constexpr uint64_t CachedDwords = 32;

/// One instruction's access through one pointer.
struct Touch {
  double dwords;
  bool writes, isConstant, isDivergent;
  bool isPartial; ///< It may cover only part of a dword.
};

std::optional<Touch> touchThrough(const Use &pointer, const Object &object, const UniformityInfo &uniformity) {
  auto *user = cast<Instruction>(pointer.getUser());
  if (!object.hasPointer(pointer) || !user->mayReadOrWriteMemory() || isHint(*user)) return std::nullopt;
  const DataLayout &layout = user->getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  Touch touch{.dwords = 1,
              .writes = user->mayWriteToMemory(),
              .isConstant = isa<AllocaInst>(
                  pointer->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true)),
              .isDivergent = uniformity.isDivergentUse(pointer),
              .isPartial = true};
  if (isa<LoadInst, StoreInst>(user)) {
    const uint64_t bytes = layout.getTypeStoreSize(getLoadStoreType(user));
    touch.dwords = divideCeil(bytes, DwordBytes);
    touch.isPartial = bytes % DwordBytes != 0 || getLoadStoreAlignment(user) < DwordBytes;
  } else if (const auto *call = dyn_cast<MemIntrinsic>(user)) {
    const auto length = call->getLengthInBytes();
    touch.dwords = length ? divideCeil(length->getLimitedValue(), DwordBytes) : object.dwords();
    touch.writes = &pointer == &call->getRawDestUse();
    touch.isConstant &= length.has_value();
    touch.isPartial = !touch.isConstant;
    touch.isDivergent |= uniformity.isDivergentUse(call->getLengthUse());
  }
  return touch;
}

/// A block's waits are taken to overlap, so only the longest counts.
struct BlockCost {
  double vector = 0, scalar = 0, portDwords = 0, wait = 0;

  void addScratch(const Touch &touch, bool isCached) {
    vector += !touch.isConstant;
    portDwords += touch.dwords;
    // Where registers are costly to index, scratch gets the benefit of the doubt.
    const double missLatency = touch.isDivergent ? SecondCacheLatency : MemoryLatency;
    if (!touch.writes) wait = std::max(wait, isCached ? CacheLatency : missLatency);
  }

  void addRegisters(const Touch &touch, uint64_t objectDwords) {
    const double moves = touch.isPartial && touch.writes ? 2 : 1;
    if (touch.isPartial) vector += touch.dwords * moves * 2;
    if (touch.isConstant) return;
    if (touch.isDivergent) {
      vector += objectDwords * (moves + touch.writes) * (touch.isPartial ? touch.dwords : 1);
      return;
    }
    vector += touch.dwords * moves;
    scalar += 1 + 2 * moves;
  }

  void addOther(const Instruction &instruction, const UniformityInfo &uniformity) {
    const bool isUniform = !instruction.getType()->isVoidTy() && uniformity.isUniform(&instruction);
    if (!isa<PHINode>(instruction) && !isHint(instruction))
      ++(isUniform || instruction.isTerminator() ? scalar : vector);
    if (const auto *load = dyn_cast<LoadInst>(&instruction))
      wait = std::max(wait, isUniform || load->getPointerAddressSpace() == AMDGPUAS::LOCAL_ADDRESS ? ShortLatency
                                                                                                   : MemoryLatency);
  }
};

} // namespace

Estimate estimate(Function &kernel, ArrayRef<const Object *> inScratch, ArrayRef<const Object *> inRegisters,
                  FunctionAnalysisManager &analyses) {
  const auto &uniformity = analyses.getResult<UniformityInfoAnalysis>(kernel);
  const auto &frequencies = analyses.getResult<BlockFrequencyAnalysis>(kernel);
  const bool isCached = sum_of(map_range(inScratch, std::mem_fn(&Object::dwords)), uint64_t{0}) <= CachedDwords;
  auto add = [&](BlockCost &cost, const Instruction &instruction) {
    bool touches = false;
    for (const Object *object : concat<const Object *const>(inScratch, inRegisters))
      for (const Use &operand : instruction.operands())
        if (const auto touch = touchThrough(operand, *object, uniformity)) {
          is_contained(inScratch, object) ? cost.addScratch(*touch, isCached)
                                          : cost.addRegisters(*touch, object->dwords());
          touches = true;
        }
    if (!touches) cost.addOther(instruction, uniformity);
  };

  Estimate total;
  for (const BasicBlock &block : kernel) {
    BlockCost cost;
    for (const Instruction &instruction : block) add(cost, instruction);
    const double runs =
        double(frequencies.getBlockFreq(&block).getFrequency()) / frequencies.getEntryFreq().getFrequency();
    total.path += runs * (Issue * (cost.vector + cost.scalar + cost.portDwords) + cost.wait);
    total.vectorAlu += runs * Issue * cost.vector;
    total.memoryPort += runs * PortPerDword * cost.portDwords;
  }
  return total;
}

} // namespace regwave::vgpr
