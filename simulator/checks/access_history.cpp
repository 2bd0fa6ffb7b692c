#include "simulator/checks/access_history.h"

#include <new>
#include <sys/mman.h>

namespace regwave::sim {

std::shared_ptr<void> reserveZeroed(size_t bytes) {
  void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= 8 << 20) madvise(start, bytes, MADV_HUGEPAGE);
  return {start, [bytes](void *mapped) { munmap(mapped, bytes); }};
}

void AccessHistory::startLaunch(const Memory &launchMemory) {
  memory = &launchMemory;
  // A mark has 28 bits for the number.
  if (nextNumber > 2 * MaxAccesses || clock > 1u << 31) {
    shadows.clear();
    released = Reserved<uint32_t>(Releases);
    nextNumber = 1, clock = 0;
  }
  firstNumber = nextNumber;
  std::erase_if(shadows, [&](const auto &entry) {
    const std::optional<Region> region = memory->regionAt(entry.first);
    return !region || region->address != entry.first || region->size != entry.second.size;
  });
}

AccessHistory::Range AccessHistory::rangeAt(uint64_t address) {
  const Region region = memory->regionAt(address).value_or(Region{.writable = false});
  if (!region.writable || region.kind == RegionKind::Launch) return {region.address, region.size};
  const std::scoped_lock lock(mutex);
  auto found = shadows.find(region.address);
  // A dword at each end may be only partly inside.
  if (found == shadows.end())
    found = shadows.emplace(region.address, Shadow{region.size, Reserved<DwordHistory>(region.size / 4 + 2)}).first;
  return {region.address, region.size, region.size <= found->second.size ? &found->second.dwords[0] : nullptr};
}

uint32_t AccessHistory::takeBatch() {
  const std::scoped_lock lock(mutex);
  if (nextNumber - firstNumber >= MaxAccesses) return 0;
  nextNumber += Batch;
  return nextNumber - Batch;
}

} // namespace regwave::sim
