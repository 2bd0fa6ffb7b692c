// An instruction mostly accesses the region that it did the last time. With that remembered, its bounds check is one
// comparison.
#pragma once

#include "simulator/memory.h"
#include "simulator/wave.h"

namespace regwave::sim {

class RegionHints {
public:
  /// The most bytes that an access may take.
  static constexpr unsigned Reach = sizeof(Row);

  /// Instructions may share a slot, but a load never shares with a store.
  static unsigned slotOf(uint64_t instructionAddress, bool isStore) {
    return instructionAddress / 8 % SlotsOfEachKind + isStore * SlotsOfEachKind;
  }

  bool admit(unsigned slot, uint64_t address) const { return address - hints[slot].first < hints[slot].starts; }

  void remember(unsigned slot, const Region &region) {
    if (region.size >= Reach && (region.writable || slot < SlotsOfEachKind))
      hints[slot] = {region.address, region.size - Reach + 1};
  }

private:
  static constexpr unsigned SlotsOfEachKind = 32;

  struct Hint {
    uint64_t first = 0, starts = 0;
  };
  std::array<Hint, 2 * SlotsOfEachKind> hints;
};

} // namespace regwave::sim
