// The pools of stream-ordered memory.
//
// A pool only keeps accounts. Each allocation gets new addresses and loses them when it is freed, so that a stale
// pointer is noticed. The pool counts the blocks that ROCm's would have kept and used again.
#pragma once

#include "host/runtime/handles.h"
#include "host/runtime/order/task.h"

namespace regwave::hip {

class Pool {
public:
  Pool(unsigned device, uint64_t maxBytes) : device(device), maxBytes(maxBytes) {}

  /// The size of the block that serves the allocation, which may be a larger one. Refuses past the pool's maximum.
  uint64_t take(uint64_t size, const Queue &queue);
  /// `free` is the task that frees it, or null if the host has waited.
  void giveBack(uint64_t size, TaskRef free);
  /// Drops blocks until at most `bytes` are kept, but only those whose free the host has waited for.
  void trimTo(uint64_t bytes);

  uint64_t usedBytes() const { return used; }
  uint64_t keptBytes() const { return keptTotal; }

  const unsigned device;
  uint64_t releaseThreshold = 0, mostUsed = 0, mostReserved = 0;
  bool followsEvents = true, isOpportunistic = true, addsDependencies = true;
  std::map<unsigned, hipMemAccessFlags> peers;

private:
  const uint64_t maxBytes; ///< 0 for no limit.
  uint64_t used = 0, keptTotal = 0;
  std::multimap<uint64_t, TaskRef> kept; ///< By size, with the task that freed each.
};

/// An allocation's share of a pool. It outlives the pool's handle.
struct PoolBlock {
  PoolBlock(std::shared_ptr<Pool> from, uint64_t wanted, const Queue &queue)
      : pool(std::move(from)), size(pool->take(wanted, queue)) {}
  ~PoolBlock() { pool->giveBack(size, std::move(free)); }
  PoolBlock(const PoolBlock &) = delete;
  PoolBlock &operator=(const PoolBlock &) = delete;

  const std::shared_ptr<Pool> pool;
  const uint64_t size;
  TaskRef free;
};

class Pools {
public:
  hipMemPool_t create(unsigned device, uint64_t maxBytes = 0);
  /// Refuses a default pool.
  void destroy(hipMemPool_t handle);
  /// For hipDeviceReset.
  void destroyAll(unsigned device);

  /// ROCm trims a pool to its threshold whenever the host waits. Here that is caught up with at each look-up.
  const std::shared_ptr<Pool> &operator[](hipMemPool_t handle);

  hipMemPool_t defaultOf(unsigned device);
  hipMemPool_t &currentOf(unsigned device);

  /// The freed memory that the device's pools hold on to.
  uint64_t keptBytes(unsigned device);

private:
  Handles<hipMemPool_t, std::shared_ptr<Pool>, hipErrorInvalidValue> all;
  std::map<unsigned, hipMemPool_t> defaults, current;
};

/// Never destroyed, and used under the runtime's lock.
Pools &pools();

} // namespace regwave::hip
