// The usual case of a load or a store: every active lane is inside one allocation. Addresses
// then need only 32 bits, and one comparison checks them all. Whatever else comes is left to transfer.h.
#pragma once

#include "simulator/execute/workgroup.h"
#include "simulator/isa/transfer.h"

namespace regwave::sim {

/// A lane's offset is its word of `low` plus `bias`, wrapped to 32 bits.
struct Offsets {
  u64 lanes; ///< The active ones.
  const Row &low;
  u32 bias = 0;
  const Row *high = nullptr; ///< If given, it must be the same in every active lane.

  unsigned firstLane() const { return std::countr_zero(lanes) % MaxLanes; }
};

/// The offsets at which an access may start, and the simulator's address for offset 0.
struct Window {
  u64 origin;
  i64 first, last;
  AddressSpace space;
  const Region *region = nullptr; ///< In global memory.
};

/// Each function that gives a bool returns false, having changed nothing, if the access is not the usual case.
class QuickTransfer {
public:
  using Mover = bool (*)(Wave &, const Transfer &, const Offsets &, const Window &);

  explicit QuickTransfer(const Transfer &transfer, u64 instructionAddress = 0);

  /// `base` is added to each offset, which must be at most `limit`.
  [[gnu::always_inline]] bool inGlobal(Wave &wave, u64 base, const Offsets &offsets, i64 limit = ~u32{0}) const {
    const Region *region =
        wave.workgroup->regionOf(base + (offsets.low[offsets.firstLane()] + offsets.bias), transfer.bytes);
    if (!region || transfer.isCoherent || (!region->writable && transfer.kind != AccessKind::Load)) return false;
    wave.workgroup->giveHint(hintSlot, *region, transfer.kind);
    const i64 first = region->address - base, last = first + static_cast<i64>(region->size - transfer.bytes);
    return linear(wave, transfer, offsets,
                  {base + region->offset, first, std::min(last, limit), AddressSpace::Global, region});
  }

  [[gnu::always_inline]] bool inLds(Wave &wave, const Offsets &offsets, i64 first = 0) const {
    const std::vector<char> &lds = wave.workgroup->lds;
    return linear(wave, transfer, offsets,
                  {reinterpret_cast<u64>(lds.data()), first, std::ssize(lds) - transfer.bytes, AddressSpace::Lds});
  }

  [[gnu::always_inline]] bool inScratch(Wave &wave, const Offsets &offsets, i64 first = 0) const {
    const i64 size = wave.workgroup->usedScratchBytes(wave);
    return interleaved(wave, transfer, offsets,
                       {reinterpret_cast<u64>(wave.scratch), first, size - transfer.bytes, AddressSpace::Scratch});
  }

  /// Each lane's address is `offset` plus its 64 bits of `rows`.
  [[gnu::always_inline]] bool atAddresses(Wave &wave, u64 lanes, const Row *rows, i64 offset, bool isFlat) const {
    const Offsets given{lanes, rows[0], 0, &rows[1]}, inAperture{lanes, rows[0], static_cast<u32>(offset), &rows[1]};
    const u64 base = u64{rows[1][given.firstLane()]} << 32;
    // An offset that carries would take the address out of its aperture.
    if (isFlat && base == LdsAperture) return inLds(wave, inAperture, offset);
    if (isFlat && base == ScratchAperture) return inScratch(wave, inAperture, offset);
    return inGlobal(wave, base + offset, given);
  }

  /// For a flat access whose lanes are in several spaces. Returns those that it could not serve.
  u64 inEachSpace(Wave &wave, const Row *rows, i64 offset) const;

  Transfer transfer;
  unsigned hintSlot;

private:
  Mover linear, interleaved;
};

} // namespace regwave::sim
