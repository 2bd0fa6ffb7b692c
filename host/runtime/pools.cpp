#include "host/runtime/pools.h"

#include <algorithm>

namespace regwave::hip {
namespace {

bool hasHostWaited(const TaskRef &free) { return !free || (free->isFinished() && free->clock.isKnownToHost()); }

} // namespace

uint64_t Pool::take(uint64_t size, const Queue &queue) {
  // A stream reuses any block that it freed itself, and those of other streams if they waste at most an eighth.
  const auto block = std::find_if(kept.lower_bound(size), kept.end(), [&](const auto &entry) {
    const auto &[blockSize, free] = entry;
    return (free && free->queue.get() == &queue) ||
           (isOpportunistic && blockSize - size <= size / 8 && hasHostWaited(free));
  });
  if (block != kept.end()) {
    size = block->first;
    keptTotal -= size;
    kept.erase(block);
  } else {
    require(!maxBytes || size <= maxBytes - (used + keptTotal), hipErrorOutOfMemory);
  }
  used += size;
  mostUsed = std::max(mostUsed, used), mostReserved = std::max(mostReserved, used + keptTotal);
  return size;
}

void Pool::giveBack(uint64_t size, TaskRef free) {
  // As in ROCm, a pool that keeps more than it has in use lets go of it, whatever its threshold.
  if (keptTotal > used) trimTo(0);
  used -= size, keptTotal += size;
  kept.emplace(size, std::move(free));
}

void Pool::trimTo(uint64_t bytes) {
  for (auto block = kept.begin(); block != kept.end() && keptTotal > bytes;) {
    const bool isDropped = hasHostWaited(block->second);
    if (isDropped) keptTotal -= block->first;
    block = isDropped ? kept.erase(block) : std::next(block);
  }
}

hipMemPool_t Pools::create(unsigned device, uint64_t maxBytes) {
  return all.add(std::make_shared<Pool>(device, maxBytes));
}

void Pools::destroy(hipMemPool_t handle) {
  const unsigned device = all[handle]->device;
  require(handle != defaultOf(device));
  all.remove(handle);
}

void Pools::destroyAll(unsigned device) {
  all.removeIf([&](const std::shared_ptr<Pool> &pool) { return pool->device == device; });
}

const std::shared_ptr<Pool> &Pools::operator[](hipMemPool_t handle) {
  const std::shared_ptr<Pool> &pool = all[handle];
  pool->trimTo(pool->releaseThreshold);
  return pool;
}

hipMemPool_t Pools::defaultOf(unsigned device) {
  hipMemPool_t &handle = defaults[device];
  if (!all.find(handle)) handle = create(device);
  return handle;
}

hipMemPool_t &Pools::currentOf(unsigned device) {
  hipMemPool_t &handle = current[device];
  if (!all.find(handle)) handle = defaultOf(device);
  return handle;
}

uint64_t Pools::keptBytes(unsigned device) {
  uint64_t bytes = 0;
  for (const auto &[handle, pool] : all)
    if (pool->device == device) bytes += (*this)[handle]->keptBytes();
  return bytes;
}

Pools &pools() {
  static Pools &thePools = *new Pools;
  return thePools;
}

} // namespace regwave::hip
