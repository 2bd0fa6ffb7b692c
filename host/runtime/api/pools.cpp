// Stream-ordered allocation, and the settings of its pools.
#include "host/runtime/pools.h"

#include "host/runtime/api/allocation.h"
#include "host/runtime/api/transfers.h"
#include "host/runtime/graph/capture.h"
#include "host/runtime/runtime.h"

#include <cstring>

using namespace regwave;
using namespace regwave::hip;

namespace {

/// HIP 6 took it from the bytes that earlier programs leave zero.
size_t maxSizeIn(const hipMemPoolProps &properties) {
  size_t size = 0;
  const size_t offset = offsetof(hipMemPoolProps, win32SecurityAttributes) + sizeof(void *);
  std::memcpy(&size, reinterpret_cast<const char *>(&properties) + offset, sizeof size);
  return size;
}

void shareWithPeers(Runtime &runtime, Allocation &allocation) {
  for (const auto &[peer, _] : allocation.poolBlock->pool->peers) allocation.sharedWith |= 1u << peer;
  runtime.memory.setAccess(allocation.region.address,
                           runtime.devices[allocation.device].accessors | allocation.sharedWith);
}

void *allocate(Runtime &runtime, size_t size, const std::shared_ptr<Pool> &pool, Stream &stream) {
  if (!size) return nullptr;
  if (stream.capture) return pointerTo(captureAllocation(runtime, stream, size));
  // Before the pool counts it.
  require(size <= runtime.allocations.freeBytes(pool->device), hipErrorOutOfMemory);
  auto block = std::make_shared<PoolBlock>(pool, size, *stream.queue);
  Allocation &allocation = runtime.allocations.allocate({.size = size, .device = pool->device});
  allocation.poolBlock = std::move(block), allocation.isStreamOrdered = true;
  shareWithPeers(runtime, allocation);
  const uint64_t address = allocation.region.address;
  runtime.streams.submit(stream, Allocate{address});
  return pointerTo(address);
}

/// Null for the attributes that are sizes.
bool *policyOf(Pool &pool, hipMemPoolAttr attribute) {
  switch (attribute) {
  case hipMemPoolReuseFollowEventDependencies: return &pool.followsEvents;
  case hipMemPoolReuseAllowOpportunistic: return &pool.isOpportunistic;
  case hipMemPoolReuseAllowInternalDependencies: return &pool.addsDependencies;
  default: return nullptr;
  }
}

uint64_t sizeOf(const Pool &pool, hipMemPoolAttr attribute) {
  switch (attribute) {
  case hipMemPoolAttrReleaseThreshold: return pool.releaseThreshold;
  case hipMemPoolAttrReservedMemCurrent: return pool.usedBytes() + pool.keptBytes();
  case hipMemPoolAttrReservedMemHigh: return pool.mostReserved;
  case hipMemPoolAttrUsedMemCurrent: return pool.usedBytes();
  case hipMemPoolAttrUsedMemHigh: return pool.mostUsed;
  default: throw Refusal{hipErrorInvalidValue};
  }
}

void setSize(Pool &pool, hipMemPoolAttr attribute, uint64_t value) {
  if (attribute == hipMemPoolAttrReleaseThreshold) {
    pool.releaseThreshold = value;
    return;
  }
  require(value == 0 && (attribute == hipMemPoolAttrReservedMemHigh || attribute == hipMemPoolAttrUsedMemHigh));
  (attribute == hipMemPoolAttrUsedMemHigh ? pool.mostUsed : pool.mostReserved) = 0;
}

} // namespace

hipError_t hipMallocAsync(void **pointer, size_t size, hipStream_t handle) {
  return api([&](Runtime &runtime) {
    deref(pointer) = nullptr;
    Stream &stream = streamOr(runtime, handle, hipErrorInvalidHandle);
    *pointer = allocate(runtime, size, pools()[pools().currentOf(stream.device())], stream);
  });
}

hipError_t hipMallocFromPoolAsync(void **pointer, size_t size, hipMemPool_t handle, hipStream_t stream) {
  return api([&](Runtime &runtime) {
    deref(pointer) = nullptr;
    const std::shared_ptr<Pool> &pool = pools()[handle];
    *pointer = allocate(runtime, size, pool, streamOr(runtime, stream, hipErrorInvalidHandle));
  });
}

hipError_t hipFreeAsync(void *pointer, hipStream_t handle) {
  return api([&](Runtime &runtime) {
    require(pointer);
    Stream &stream = streamOr(runtime, handle, hipErrorInvalidHandle);
    if (stream.capture) return captureFree(runtime, stream, addressOf(pointer));
    Allocation &allocation = beginFree(runtime, pointer);
    // For other memory, ROCm makes it a hipFree.
    if (!allocation.isStreamOrdered) return finishFree(runtime, allocation);
    // The pool has the block back at once, though the stream may not have come so far.
    const std::shared_ptr<PoolBlock> block = std::move(allocation.poolBlock);
    TaskRef free = runtime.streams.submit(stream, Free{addressOf(pointer)});
    if (block) block->free = std::move(free);
  });
}

hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties) {
  return api([&](Runtime &runtime) {
    require(pool && deref(properties).allocType == hipMemAllocationTypePinned);
    *pool = pools().create(deviceAt(runtime, properties->location), maxSizeIn(*properties));
  });
}

hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
  return api([&](Runtime &) { pools().destroy(pool); });
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device) {
  return query(pool, device, [&](Runtime &) { return pools().defaultOf(device); });
}

hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device) {
  return api(
      [&](Runtime &runtime) { deref(pool) = pools().currentOf(deviceOr(runtime, device, hipErrorInvalidValue)); });
}

hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool) {
  return api([&](Runtime &runtime) {
    require(pools()[pool]->device == deviceOr(runtime, device, hipErrorInvalidValue), hipErrorInvalidDevice);
    pools().currentOf(device) = pool;
  });
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t keptBytes) {
  return api([&](Runtime &) { pools()[pool]->trimTo(keptBytes); });
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void *value) {
  return api([&](Runtime &) {
    Pool &pool = *pools()[handle];
    if (bool *policy = policyOf(pool, attribute))
      *policy = deref(static_cast<int *>(value)) != 0;
    else
      setSize(pool, attribute, deref(static_cast<uint64_t *>(value)));
  });
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void *value) {
  return api([&](Runtime &) {
    Pool &pool = *pools()[handle];
    if (const bool *policy = policyOf(pool, attribute))
      deref(static_cast<int *>(value)) = *policy;
    else
      deref(static_cast<uint64_t *>(value)) = sizeOf(pool, attribute);
  });
}

// As in ROCm, access cannot be taken away, and a peer that may read may also write.
hipError_t hipMemPoolSetAccess(hipMemPool_t handle, const hipMemAccessDesc *grants, size_t count) {
  return api([&](Runtime &runtime) {
    const std::shared_ptr<Pool> &pool = pools()[handle];
    require(grants);
    require(count <= runtime.devices.size(), hipErrorInvalidDevice);
    std::map<unsigned, hipMemAccessFlags> peers = pool->peers;
    for (const hipMemAccessDesc &grant : std::span(grants, count)) {
      const unsigned peer = deviceAt(runtime, grant.location, hipErrorInvalidDevice);
      require(grant.flags != hipMemAccessFlagsProtNone, hipErrorInvalidDevice);
      require(grant.flags == hipMemAccessFlagsProtRead || grant.flags == hipMemAccessFlagsProtReadWrite);
      if (peer != pool->device) peers[peer] = grant.flags;
    }
    pool->peers = std::move(peers);
    for (auto &[_, allocation] : runtime.allocations)
      if (allocation.poolBlock && allocation.poolBlock->pool == pool) shareWithPeers(runtime, allocation);
  });
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t handle, hipMemLocation *location) {
  return api([&](Runtime &runtime) {
    const Pool &pool = *pools()[handle];
    const unsigned device = deviceAt(runtime, deref(location));
    deref(flags) = device == pool.device         ? hipMemAccessFlagsProtReadWrite
                   : pool.peers.contains(device) ? pool.peers.at(device)
                                                 : hipMemAccessFlagsProtNone;
  });
}
