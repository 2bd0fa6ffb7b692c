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
          if (use.isScalar())
            slot->undefined[0] = undefined.scalars[each - FirstScalar];
          else
            forEachLane(undefined.rows[each].lanes(),
                        [&](unsigned lane) { slot->undefined[lane] = undefined.rows[each].at(lane); });
        }
        slot->isResult = uses == &footprint.writes;
      }
      ++position;
    }
}

template <class Pattern> void Trials::run(const Wave &wave, const Footprint &footprint, bool isFirst, Pattern pattern) {
  auto blend = [](uint32_t value, uint32_t other, uint32_t mask) { return value ^ ((value ^ other) & mask); };
  for (const Slot &slot : slots) {
    if (const unsigned scalar = slot.index - FirstScalar; slot.index >= FirstScalar)
      copy.sgprs[scalar] = blend(wave.sgprs[scalar], pattern(slot, 0), slot.undefined[0]);
    else
      for (unsigned lane = 0; lane < MaxLanes; ++lane)
        rows[slot.index][lane] = blend(wave.rows[slot.index][lane], pattern(slot, lane), slot.undefined[lane]);
  }
  footprint.instruction->execute(copy);
  for (Slot &slot : slots) {
    if (!slot.isResult) continue;
    const bool isScalar = slot.index >= FirstScalar;
    const uint32_t *result = isScalar ? &copy.sgprs[slot.index - FirstScalar] : rows[slot.index].data();
    if (isFirst) std::copy_n(result, isScalar ? 1 : MaxLanes, slot.first.begin());
    for (unsigned lane = 0; lane < (isScalar ? 1 : MaxLanes); ++lane)
      slot.differences[lane] |= slot.first[lane] ^ result[lane];
  }
}

void Trials::propagate(const Wave &wave, const Footprint &footprint, UndefinedRegisters &undefined) {
  if (!rows) rows = std::make_unique_for_overwrite<Row[]>(RowsPerWave);
  copy = wave;
  copy.rows = rows.get();
  gather(footprint, undefined);
  for (const auto &patterns : TrialPatterns)
    run(wave, footprint, &patterns == TrialPatterns,
        [&](const Slot &slot, unsigned) { return patterns[slot.position % 2]; });
  if (footprint.is(kind::Compare))
    run(wave, footprint, false,
        [&](const Slot &slot, unsigned lane) { return otherSide(wave, footprint, slot.index, lane); });

  const Instruction *origin = nullptr;
  for (const Use &use : footprint.reads)
    if (!origin) origin = undefined.originOf(use, wave.exec());
  if (!origin) origin = footprint.instruction;
  for (const Slot &slot : slots) {
    if (!slot.isResult) continue;
    if (const unsigned scalar = slot.index - FirstScalar; slot.index >= FirstScalar) {
      undefined.scalars[scalar] = slot.differences[0];
      undefined.scalarOrigins[scalar] = origin;
      continue;
    }
    UndefinedRow &row = undefined.rows[slot.index];
    for (unsigned lane = 0; lane < wave.size; ++lane) row.set(lane, slot.differences[lane]);
    row.origin = origin;
  }
}

} // namespace regwave::sim
