#include "host/launch/device_memory.h"

#include <algorithm>

namespace regwave {

uint64_t totalMemory(const Card &card) { return std::min(uint64_t{card.memoryGibibytes} << 30, sim::Memory::Capacity); }

uint64_t freeMemory(const sim::Memory &memory, uint64_t total) {
  using enum sim::RegionKind;
  uint64_t left = total;
  for (const sim::Region &region : memory.regions())
    if (region.kind != PinnedHost && region.kind != Registered && region.kind != Managed)
      left -= std::min(region.size, left);
  return std::min(left, sim::Memory::Capacity - memory.allocatedBytes());
}

bool hasRoomFor(uint64_t size, const sim::Memory &memory, uint64_t total) {
  // Most allocations fit even beside all others, which is known without a walk over the regions.
  return size <= total && (memory.allocatedBytes() <= total - size || size <= freeMemory(memory, total));
}

} // namespace regwave
