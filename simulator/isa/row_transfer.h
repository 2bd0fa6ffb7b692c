// The commonest loads and stores of all, in which a whole wave moves rows that lie in memory as they do in registers.
// They are inlined into actions that are bound with bindVectorised(). Each returns false, having changed nothing, if
// the access is of another kind. quick_transfer.h comes next.
#pragma once

#include "simulator/execute/workgroup.h"
#include "simulator/isa/rows.h"
#include "simulator/isa/strips.h"
#include "simulator/isa/transfer.h"

namespace regwave::sim {

/// The next waves are likely to go on from these bytes, too slowly for the host to see the stream.
[[gnu::always_inline]] inline void prefetchAfter(const char *start, unsigned bytes) {
  constexpr unsigned LineBytes = 64, Distance = 2048;
  for (unsigned line = 0; line < bytes; line += LineBytes) __builtin_prefetch(start + Distance + line);
}

/// Returns move<Lanes>() if all of the wave's lanes are active.
[[gnu::always_inline]] inline bool forWholeWave(const Wave &wave, auto move) {
  [[clang::always_inline]] return wave.size == 64 ? !~wave.pair(sgpr::Exec) && move.template operator()<64>()
                                                  : !~wave.sgprs[sgpr::Exec] && move.template operator()<32>();
}

/// Zero in the lanes that are as far from the first as `steps` says.
template <unsigned Lanes> [[gnu::always_inline]] inline auto departures(const Row &row, const Row &steps) {
  using Words = Vector<u32, Lanes>;
  return (readUnaligned<Words>(&row) - readUnaligned<Words>(&steps)) ^ row[0];
}

/// A quick first test for consecutive dwords. In 64 bits, it also rules out offsets that wrap round.
template <unsigned Lanes> [[gnu::always_inline]] inline bool endsFitRow(const Row &offsets) {
  return u64{offsets[0]} + 4 * (Lanes - 1) == offsets[Lanes - 1];
}

template <unsigned Lanes>
[[gnu::always_inline]] inline void moveRow(Wave &wave, AccessKind kind, const Transfer &transfer, void *memory,
                                           unsigned word = 0) {
  if (kind == AccessKind::Load)
    __builtin_memcpy_inline(&wave.rows[transfer.result + word], memory, 4 * Lanes);
  else
    __builtin_memcpy_inline(memory, &wave.rows[transfer.data + word], 4 * Lanes);
}

/// For dwords. Each lane's address is `base` plus its word of `low`, or with `IsPair` its 64 bits from there.
template <AccessKind Kind, bool IsPair>
[[gnu::always_inline]] inline bool moveGlobalRow(Wave &wave, const Transfer &transfer, unsigned hintSlot, u64 base,
                                                 const Row *low) {
  return forWholeWave(wave, [&]<unsigned Lanes> {
    const u64 address = base + (low[0][0] | (IsPair ? u64{low[1][0]} << 32 : 0));
    const RegionHints::Hint &hint = wave.workgroup->hints[hintSlot];
    if (!endsFitRow<Lanes>(low[0]) || !hint.admits(address)) return false;
    auto wrong = departures<Lanes>(low[0], LaneOffsets);
    if (IsPair) wrong |= departures<Lanes>(low[1], Zeros);
    if (!isAllZero(wrong)) return false;
    prefetchAfter(hint.bytesAt(address), 4 * Lanes);
    moveRow<Lanes>(wave, Kind, transfer, hint.bytesAt(address));
    if (hint.isLogged) wave.workgroup->marks->extend(hintSlot, plainTouch(Kind), address, 4 * Lanes);
    return true;
  });
}

[[gnu::always_inline]] inline bool moveLdsRow(Wave &wave, const Transfer &transfer, const Row &offsets, u32 bias) {
  if (transfer.kind == AccessKind::Atomic || transfer.bytes != 4 || wave.workgroup->isObserved()) return false;
  return forWholeWave(wave, [&]<unsigned Lanes> {
    std::vector<char> &lds = wave.workgroup->lds;
    const u64 start = offsets[0] + bias;
    if (!endsFitRow<Lanes>(offsets) || start + 4 * Lanes > lds.size() ||
        !isAllZero(departures<Lanes>(offsets, LaneOffsets)))
      return false;
    moveRow<Lanes>(wave, transfer.kind, transfer, &lds[start]);
    return true;
  });
}

/// A spill, or an array with a uniform index.
[[gnu::always_inline]] inline bool moveScratchRows(Wave &wave, const Transfer &transfer, const Row &offsets, u32 bias) {
  if (transfer.kind == AccessKind::Atomic || transfer.bytes < 4 || wave.workgroup->isObserved()) return false;
  return forWholeWave(wave, [&]<unsigned Lanes> {
    const u64 start = offsets[0] + bias;
    if (start % 4 || start + transfer.bytes > wave.workgroup->usedScratchBytes(wave) ||
        !isAllZero(departures<Lanes>(offsets, Zeros)))
      return false;
    for (unsigned word = 0; word < transfer.bytes / 4; ++word)
      moveRow<Lanes>(wave, transfer.kind, transfer, &wave.scratch[start / 4 + word], word);
    return true;
  });
}

} // namespace regwave::sim
