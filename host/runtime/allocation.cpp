// Allocating memory, and asking what a pointer is.
#include "host/launch/device_memory.h"
#include "host/runtime/limits.h"
#include "host/runtime/runtime.h"

#include "llvm/Support/MathExtras.h"

using namespace regwave;
using namespace regwave::hip;
using sim::RegionKind;

namespace {

constexpr size_t PitchAlignment = 256;

hipError_t allocate(void **pointer, size_t size, RegionKind kind, unsigned flags = 0) {
  return api([&](Runtime &runtime) {
    deref(pointer) = nullptr;
    require(kind != RegionKind::Device || hasRoomFor(size, runtime.memory, totalMemorySoFar(runtime)),
            hipErrorOutOfMemory);
    if (size) *pointer = runtime.allocate(size, kind, flags);
  });
}

void release(Runtime &runtime, const void *start) {
  runtime.allocations.erase(start);
  runtime.memory.release(start);
}

/// Like the real runtime, hipFree and hipHostFree each take the other's memory.
void releaseAllocated(Runtime &runtime, const void *start) {
  if (!start) return;
  auto found = runtime.allocations.find(start);
  require(found != runtime.allocations.end() && found->second.region.kind != RegionKind::Registered &&
          !found->second.isVariable);
  release(runtime, start);
}

sim::Region regionAt(Runtime &runtime, const void *pointer, hipError_t otherwise = hipErrorInvalidValue) {
  std::optional<sim::Region> region = runtime.memory.regionAt(reinterpret_cast<uint64_t>(pointer));
  require(region.has_value(), otherwise);
  return *region;
}

bool isOnHost(const sim::Region &region) {
  return region.kind == RegionKind::PinnedHost || region.kind == RegionKind::Registered;
}

/// HIP 6 renumbered the types, to make 0 the type of ordinary memory.
hipMemoryType memoryTypeOf(const sim::Region &region) {
  if (hipMajor() < 6) return static_cast<hipMemoryType>(region.kind == RegionKind::Managed || isOnHost(region) ? 0 : 1);
  return static_cast<hipMemoryType>(region.kind == RegionKind::Managed ? 3 : isOnHost(region) ? 1 : 2);
}

unsigned flagsOf(Runtime &runtime, const sim::Region &region) {
  auto found = runtime.allocations.find(reinterpret_cast<void *>(region.address));
  return found == runtime.allocations.end() ? 0 : found->second.flags;
}

/// Host and device share one memory, so a hint about where pages should live has only its arguments to check.
hipError_t placementHint(const void *start, size_t size, int device, hipStream_t stream) {
  return api([&](Runtime &runtime) {
    runtime.stream(stream);
    if (device != hipCpuDeviceId) requireDevice(device);
    require(size && regionAt(runtime, start).contains(reinterpret_cast<uint64_t>(start), size));
  });
}

hipMemPool_t defaultPool(Runtime &runtime) { return reinterpret_cast<hipMemPool_t>(&runtime.poolAttributes); }

/// The pool keeps no freed memory, so its policies are only remembered. Its statistics are not kept.
uint64_t &poolPolicy(Runtime &runtime, hipMemPool_t pool, hipMemPoolAttr attribute) {
  require(pool == defaultPool(runtime));
  if (attribute > hipMemPoolAttrReleaseThreshold) {
    runtime.report(Status::Unsupported, "the statistics of a memory pool are not supported");
    throw Refusal{hipErrorNotSupported};
  }
  return runtime.poolAttributes.insert({attribute, attribute != hipMemPoolAttrReleaseThreshold}).first->second;
}

} // namespace

hipError_t hipMalloc(void **pointer, size_t size) { return allocate(pointer, size, RegionKind::Device); }

hipError_t hipExtMallocWithFlags(void **pointer, size_t size, unsigned flags) {
  return allocate(pointer, size, RegionKind::Device, flags);
}

hipError_t hipMallocManaged(void **pointer, size_t size, unsigned flags) {
  if (!size || (flags != hipMemAttachGlobal && flags != hipMemAttachHost)) return lastError() = hipErrorInvalidValue;
  return allocate(pointer, size, RegionKind::Managed, flags);
}

hipError_t hipHostMalloc(void **pointer, size_t size, unsigned flags) {
  if ((flags & hipHostMallocCoherent) && (flags & hipHostMallocNonCoherent)) return lastError() = hipErrorInvalidValue;
  return allocate(pointer, size, RegionKind::PinnedHost, flags);
}

hipError_t hipHostAlloc(void **pointer, size_t size, unsigned flags) { return hipHostMalloc(pointer, size, flags); }
hipError_t hipMallocHost(void **pointer, size_t size) { return hipHostMalloc(pointer, size, 0); }
hipError_t hipMemAllocHost(void **pointer, size_t size) { return hipHostMalloc(pointer, size, 0); }

hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  if (!pitch) return lastError() = hipErrorInvalidValue;
  if (width > sim::Memory::Capacity) return lastError() = hipErrorOutOfMemory;
  *pitch = llvm::alignTo(width, PitchAlignment);
  return hipMalloc(pointer, llvm::SaturatingMultiply(*pitch, height));
}

hipError_t hipMemAllocPitch(hipDeviceptr_t *pointer, size_t *pitch, size_t width, size_t height, unsigned) {
  return hipMallocPitch(pointer, pitch, width, height);
}

hipError_t hipMalloc3D(hipPitchedPtr *pitched, hipExtent extent) {
  if (!pitched) return lastError() = hipErrorInvalidValue;
  *pitched = {nullptr, 0, extent.width, extent.height};
  return hipMallocPitch(&pitched->ptr, &pitched->pitch, extent.width,
                        llvm::SaturatingMultiply(extent.height, extent.depth));
}

hipError_t hipFree(void *pointer) {
  return api([&](Runtime &runtime) { releaseAllocated(runtime, pointer); });
}

hipError_t hipHostFree(void *pointer) { return hipFree(pointer); }
hipError_t hipFreeHost(void *pointer) { return hipFree(pointer); }

hipError_t hipMallocAsync(void **pointer, size_t size, hipStream_t stream) {
  // Synchronising also refuses a stream that is being captured, where the allocation would have to be replayed.
  if (hipError_t error = hipStreamSynchronize(stream)) return error;
  return hipMalloc(pointer, size);
}

hipError_t hipFreeAsync(void *pointer, hipStream_t stream) {
  if (hipError_t error = hipStreamSynchronize(stream)) return error;
  return hipFree(pointer);
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device) {
  return api([&](Runtime &runtime) {
    requireDevice(device);
    deref(pool) = defaultPool(runtime);
  });
}

hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device) { return hipDeviceGetDefaultMemPool(pool, device); }

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
  return api([&](Runtime &runtime) {
    poolPolicy(runtime, pool, attribute) = attribute == hipMemPoolAttrReleaseThreshold
                                               ? deref(static_cast<uint64_t *>(value))
                                               : deref(static_cast<int *>(value));
  });
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
  return api([&](Runtime &runtime) {
    const uint64_t policy = poolPolicy(runtime, pool, attribute);
    if (attribute == hipMemPoolAttrReleaseThreshold)
      deref(static_cast<uint64_t *>(value)) = policy;
    else
      deref(static_cast<int *>(value)) = policy;
  });
}

hipError_t hipHostRegister(void *start, size_t size, unsigned flags) {
  return api([&](Runtime &runtime) {
    require(start && size);
    const sim::Region region{reinterpret_cast<uint64_t>(start), size, RegionKind::Registered};
    require(runtime.memory.adopt(region), hipErrorHostMemoryAlreadyRegistered);
    runtime.track(region, flags);
  });
}

hipError_t hipHostUnregister(void *start) {
  return api([&](Runtime &runtime) {
    require(start);
    auto found = runtime.allocations.find(start);
    require(found != runtime.allocations.end() && found->second.region.kind == RegionKind::Registered,
            hipErrorHostMemoryNotRegistered);
    release(runtime, start);
  });
}

hipError_t hipHostGetDevicePointer(void **devicePointer, void *hostPointer, unsigned flags) {
  return api([&](Runtime &runtime) {
    require(flags == 0 && regionAt(runtime, hostPointer).kind != RegionKind::Device);
    deref(devicePointer) = hostPointer;
  });
}

hipError_t hipHostGetFlags(unsigned *flags, void *hostPointer) {
  return api([&](Runtime &runtime) {
    const sim::Region region = regionAt(runtime, hostPointer);
    require(isOnHost(region));
    deref(flags) = flagsOf(runtime, region);
  });
}

hipError_t hipMemPrefetchAsync(const void *start, size_t size, int device, hipStream_t stream) {
  return placementHint(start, size, device, stream);
}

hipError_t hipMemAdvise(const void *start, size_t size, hipMemoryAdvise, int device) {
  return placementHint(start, size, device, nullptr);
}

hipError_t hipStreamAttachMemAsync(hipStream_t stream, void *start, size_t size, unsigned) {
  return placementHint(start, size ? size : 1, 0, stream);
}

hipError_t hipMemGetInfo(size_t *available, size_t *total) {
  return api([&](Runtime &runtime) {
    const uint64_t bytes = totalMemorySoFar(runtime);
    if (available) *available = freeMemory(runtime.memory, bytes);
    if (total) *total = bytes;
  });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *size, hipDeviceptr_t pointer) {
  return api([&](Runtime &runtime) {
    const sim::Region region = regionAt(runtime, pointer, hipErrorInvalidDevicePointer);
    if (start) *start = reinterpret_cast<void *>(region.address);
    if (size) *size = region.size;
  });
}

hipError_t hipMemPtrGetInfo(void *pointer, size_t *size) {
  return api([&](Runtime &runtime) { deref(size) = regionAt(runtime, pointer).size; });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
  return api([&](Runtime &runtime) {
    require(attributes && (pointer || hipMajor() >= 7));
    if (hipMajor() >= 6 && !runtime.memory.regionAt(reinterpret_cast<uint64_t>(pointer))) {
      *attributes = {};
      attributes->device = hipInvalidDeviceId;
      return;
    }
    const sim::Region region = regionAt(runtime, pointer);
    const bool isManaged = region.kind == RegionKind::Managed;
    void *address = const_cast<void *>(pointer), *onHost = isOnHost(region) || isManaged ? address : nullptr;
    *attributes = {memoryTypeOf(region), 0, address, onHost, isManaged, flagsOf(runtime, region)};
  });
}
