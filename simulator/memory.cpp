#include "simulator/memory.h"

#include "support/error.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <sys/mman.h>

namespace regwave::sim {
namespace {

// Far from where Linux puts programs, heaps and libraries, so the request is granted and addresses repeat.
constexpr uint64_t PreferredArena = uint64_t{0x20} << 40;
// Addresses are handed out in order and reused only after all have been, so a stale pointer is noticed.
constexpr uint64_t ArenaBytes = uint64_t{1} << 40;
constexpr uint64_t PageBytes = 4096, GapBytes = 4096, HugePageBytes = 2 << 20;
constexpr size_t RememberedFrees = 4096;

uint64_t footprint(uint64_t size) { return (size + PageBytes - 1) / PageBytes * PageBytes + GapBytes; }
void *pointerTo(uint64_t address) { return reinterpret_cast<void *>(address); }

void *reserve(uint64_t address, uint64_t size, int protection, int placement) {
  return mmap(pointerTo(address), size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement, -1, 0);
}

} // namespace

Memory::Memory() {
  void *start = reserve(PreferredArena, ArenaBytes, PROT_NONE, 0);
  if (start == MAP_FAILED)
    throw Error(Status::Unsupported,
                std::string("cannot reserve 1 TiB of address space for device memory: ") + std::strerror(errno));
  cursor = arena = reinterpret_cast<uint64_t>(start);
}

Memory::~Memory() { munmap(pointerTo(arena), ArenaBytes); }

uint64_t Memory::firstFit(uint64_t from, uint64_t bytes) const {
  for (auto next = byAddress.lower_bound(from); next != byAddress.end() && next->first < from + bytes; ++next)
    from = next->first + footprint(next->second.size);
  return from + bytes <= arena + ArenaBytes ? from : 0;
}

bool Memory::isFree(uint64_t address, uint64_t bytes) const {
  if (address % PageBytes || address - arena >= ArenaBytes || firstFit(address, bytes) != address) return false;
  const auto next = byAddress.lower_bound(address);
  return next == byAddress.begin() || !std::prev(next)->second.contains(address, 1);
}

void *Memory::allocate(uint64_t size, RegionKind kind, uint64_t at) {
  const std::unique_lock lock(mutex);
  if (size > Capacity - allocated) return nullptr;
  const uint64_t bytes = footprint(size);
  if (at && !isFree(at, bytes)) return nullptr;
  uint64_t address = at ? at : firstFit(cursor, bytes);
  if (!address) address = firstFit(arena, bytes);
  if (!address || mprotect(pointerTo(address), bytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
  if (bytes >= 2 * HugePageBytes) madvise(pointerTo(address), bytes, MADV_HUGEPAGE);
  byAddress[address] = {address, size, kind};
  cursor = at ? std::max(cursor, at + bytes) : address + bytes;
  allocated += size;
  return pointerTo(address);
}

bool Memory::adopt(const Region &region) {
  const std::unique_lock lock(mutex);
  if (region.address < arena + ArenaBytes && region.address + region.size > arena) return false;
  const auto next = byAddress.lower_bound(region.address);
  if (next != byAddress.end() && next->first < region.address + region.size) return false;
  if (next != byAddress.begin() && std::prev(next)->second.contains(region.address, 1)) return false;
  return byAddress.emplace(region.address, region).second;
}

bool Memory::release(const void *start) {
  const std::unique_lock lock(mutex);
  const auto node = byAddress.extract(reinterpret_cast<uint64_t>(start));
  if (node.empty()) return false;
  const Region &region = node.mapped();
  if (region.address - arena >= ArenaBytes) return true;
  // The pages go back to the system and read as zero. They stay mapped, so that mappings do not multiply.
  madvise(pointerTo(region.address), footprint(region.size), MADV_DONTNEED);
  allocated -= region.size;
  if (freed.size() == 2 * RememberedFrees) freed.erase(freed.begin(), freed.begin() + RememberedFrees);
  freed.push_back(region);
  return true;
}

std::optional<Region> Memory::regionAt(uint64_t address) const {
  const std::optional<Region> region = regionNear(address);
  return region && region->contains(address, 1) ? region : std::nullopt;
}

std::optional<Region> Memory::regionNear(uint64_t address) const {
  const std::shared_lock lock(mutex);
  if (byAddress.empty()) return std::nullopt;
  const auto next = byAddress.upper_bound(address);
  if (next == byAddress.begin()) return next->second;
  const Region &before = std::prev(next)->second;
  const uint64_t end = before.address + before.size;
  return next == byAddress.end() || address < end || address - end < next->first - address ? before : next->second;
}

std::optional<Region> Memory::freedRegionAt(uint64_t address) const {
  if (regionAt(address)) return std::nullopt;
  const std::shared_lock lock(mutex);
  const auto found =
      std::find_if(freed.rbegin(), freed.rend(), [&](const Region &each) { return each.contains(address, 1); });
  return found == freed.rend() ? std::nullopt : std::optional(*found);
}

std::vector<Region> Memory::regions() const {
  const std::shared_lock lock(mutex);
  std::vector<Region> all;
  all.reserve(byAddress.size());
  for (const auto &entry : byAddress) all.push_back(entry.second);
  return all;
}

uint64_t Memory::allocatedBytes() const {
  const std::shared_lock lock(mutex);
  return allocated;
}

} // namespace regwave::sim
