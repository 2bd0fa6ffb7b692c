#include "simulator/checks/definedness.h"

#include <algorithm>

namespace regwave::sim {
namespace {

/// What a comparison holds a register against, so that one trial can make the two equal.
uint32_t otherSide(const Wave &wave, const Footprint &footprint, unsigned index, unsigned lane) {
  const Use *own = footprint.reads.begin(), *other = own + 1;
  if (other == footprint.reads.end()) return index == own->first ? footprint.constant : 0;
  if (index - own->first >= own->count) std::swap(own, other);
  const unsigned facing = other->first + std::min<unsigned>(index - own->first, other->count - 1);
  return other->isScalar() ? wave.sgprs[facing - FirstScalar] : wave.rows[facing][lane];
}

/// Wider instructions do no bit logic, and following sources through them would be slow.
constexpr size_t MostSlotsWithSources = 8;

/// Bits that another source, another lane or a shift is unlikely to give.
uint32_t fingerprintOf(uint32_t source, unsigned lane) {
  const uint64_t mixed = (uint64_t{source} * MaxLanes + lane + 1) * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 32;
}

} // namespace

const Instruction *UndefinedRegisters::originOf(const Use &use, uint64_t lanes) const {
  for (unsigned each = use.first; each < use.end(); ++each)
    if (use.isScalar() ? scalars[each - FirstScalar] : rows[each].lanes(use.halves) & lanes)
      return use.isScalar() ? scalarOrigins[each - FirstScalar] : rows[each].origin;
  return nullptr;
}

// Results take part with their old contents, so the bits and lanes that are not written stay as they were.
void Trials::gather(const Footprint &footprint, const UndefinedRegisters &undefined) {
  slots.clear();
  unsigned position = 0;
  for (const Uses *uses : {&footprint.reads, &footprint.writes})
    for (const Use &use : *uses) {
      for (unsigned each = use.first; each < use.end(); ++each) {
        auto slot = std::ranges::find(slots, each, &Slot::index);
        if (slot == slots.end()) {
          slot = slots.emplace(slot);
          slot->index = each, slot->position = position;
          slot->undefinedLanes =
              use.isScalar() ? undefined.scalars[each - FirstScalar] != 0 : undefined.rows[each].lanes();
          forEachLane(slot->undefinedLanes, [&](unsigned lane) {
            slot->undefined[lane] =
                use.isScalar() ? undefined.scalars[each - FirstScalar] : undefined.rows[each].at(lane);
          });
        }
        slot->isResult = uses == &footprint.writes;
      }
      ++position;
    }
}

// A register whose source is not known becomes one.
void Trials::findTwins(const Wave &wave, UndefinedRegisters &undefined) {
  for (Slot &slot : slots) {
    if (!slot.undefinedLanes) continue;
    Source &source = undefined.sourceOf(slot.index);
    if (slot.undefinedLanes & (slot.index >= FirstScalar ? 1 : wave.exec()) & ~source.lanes)
      source = {++lastSource, slot.undefinedLanes};
    slot.source = {source.number, source.lanes & slot.undefinedLanes};
    const Slot *twin = std::find_if(slots.data(), &slot, [&](const Slot &earlier) {
      return earlier.source.number == source.number && earlier.source.lanes & slot.source.lanes;
    });
    if (twin != &slot) slot.twin = twin;
  }
}

const uint32_t *Trials::resultOf(const Slot &slot) const {
  return slot.index >= FirstScalar ? &copy.sgprs[slot.index - FirstScalar] : rows[slot.index].data();
}

template <class Pattern> void Trials::execute(const Wave &wave, const Footprint &footprint, Pattern pattern) {
  auto blend = [](uint32_t value, uint32_t other, uint32_t mask) { return value ^ ((value ^ other) & mask); };
  for (const Slot &slot : slots) {
    if (const unsigned scalar = slot.index - FirstScalar; slot.index >= FirstScalar)
      copy.sgprs[scalar] = blend(wave.sgprs[scalar], pattern(slot, 0), slot.undefined[0]);
    else
      for (unsigned lane = 0; lane < MaxLanes; ++lane)
        rows[slot.index][lane] = blend(wave.rows[slot.index][lane], pattern(slot, lane), slot.undefined[lane]);
  }
  footprint.instruction->execute(copy);
}

template <class Pattern> void Trials::run(const Wave &wave, const Footprint &footprint, bool isFirst, Pattern pattern) {
  execute(wave, footprint, pattern);
  for (Slot &slot : slots) {
    if (!slot.isResult) continue;
    const bool isScalar = slot.index >= FirstScalar;
    const uint32_t *result = resultOf(slot);
    if (isFirst) std::copy_n(result, isScalar ? 1 : MaxLanes, slot.first.begin());
    for (unsigned lane = 0; lane < (isScalar ? 1 : MaxLanes); ++lane)
      slot.differences[lane] |= slot.first[lane] ^ result[lane];
  }
}

// A result has an operand's source where its undefined bits change just as that operand's do.
void Trials::passOnSources(const Wave &wave, const Footprint &footprint, UndefinedRegisters &undefined) {
  execute(wave, footprint, [](const Slot &slot, unsigned lane) { return fingerprintOf(slot.source.number, lane); });
  for (const Slot &result : slots) {
    if (!result.isResult) continue;
    const uint64_t active = result.index >= FirstScalar ? 1 : wave.exec();
    for (const Slot &operand : slots) {
      uint64_t lanes = 0;
      forEachLane(operand.source.lanes & active, [&](unsigned lane) {
        const uint32_t bits = result.differences[lane], changed = resultOf(result)[lane] ^ result.first[lane];
        if (bits && !(bits & ~operand.undefined[lane]) &&
            changed == (fingerprintOf(operand.source.number, lane) & bits))
          lanes |= uint64_t{1} << lane;
      });
      if (Source &source = undefined.sourceOf(result.index); std::popcount(lanes) > std::popcount(source.lanes))
        source = {operand.source.number, lanes};
    }
  }
}

void Trials::propagate(const Wave &wave, const Footprint &footprint, UndefinedRegisters &undefined) {
  if (!rows) rows = std::make_unique_for_overwrite<Row[]>(RowsPerWave);
  copy = wave;
  copy.rows = rows.get();
  gather(footprint, undefined);
  const bool followsSources = slots.size() <= MostSlotsWithSources;
  if (followsSources) findTwins(wave, undefined);
  for (const auto &patterns : TrialPatterns)
    run(wave, footprint, &patterns == TrialPatterns, [&](const Slot &slot, unsigned lane) {
      const bool isTwin = slot.twin && (slot.source.lanes & slot.twin->source.lanes) >> lane & 1;
      return patterns[(isTwin ? slot.twin : &slot)->position % 2];
    });
  if (footprint.is(kind::Compare))
    run(wave, footprint, false,
        [&](const Slot &slot, unsigned lane) { return otherSide(wave, footprint, slot.index, lane); });

  const Instruction *origin = nullptr;
  for (const Use &use : footprint.reads)
    if (!origin) origin = undefined.originOf(use, wave.exec());
  if (!origin) origin = footprint.instruction;
  for (const Slot &slot : slots) {
    if (!slot.isResult) continue;
    undefined.sourceOf(slot.index) = {};
    if (const unsigned scalar = slot.index - FirstScalar; slot.index >= FirstScalar) {
      undefined.scalars[scalar] = slot.differences[0];
      undefined.scalarOrigins[scalar] = origin;
      continue;
    }
    UndefinedRow &row = undefined.rows[slot.index];
    for (unsigned lane = 0; lane < wave.size; ++lane) row.set(lane, slot.differences[lane]);
    row.origin = origin;
  }
  if (followsSources) passOnSources(wave, footprint, undefined);
}

} // namespace regwave::sim
