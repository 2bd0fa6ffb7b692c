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

  struct Hint {
    uint64_t first = 0, starts = 0;
    uint64_t offset = 0; ///< The region's.
    bool isLogged = false;

    bool admits(uint64_t address) const { return address - first < starts; }
    char *bytesAt(uint64_t address) const { return reinterpret_cast<char *>(address + offset); }
  };

  const Hint &operator[](unsigned slot) const { return hints[slot]; }

  void remember(unsigned slot, const Region &region, bool isLogged) {
    if (region.size >= Reach && (region.writable || slot < SlotsOfEachKind))
      hints[slot] = {region.address, region.size - Reach + 1, region.offset, isLogged};
  }

private:
  static constexpr unsigned SlotsOfEachKind = 32;

  std::array<Hint, 2 * SlotsOfEachKind> hints;
};

} // namespace regwave::sim
