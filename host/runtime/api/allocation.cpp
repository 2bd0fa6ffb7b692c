// Allocating memory, and asking what a pointer is.
#include "host/runtime/graph/capture.h"
#include "host/runtime/runtime.h"

#include "llvm/Support/MathExtras.h"

using namespace regwave;
using namespace regwave::hip;
using sim::RegionKind;

namespace {

constexpr size_t PitchAlignment = 256;

hipError_t allocate(void **pointer, size_t size, RegionKind kind, unsigned flags = 0) {
  return api([&](Runtime &runtime) {
    refuseUnsafeDuringCapture();
    deref(pointer) = nullptr;
    const bool isFineGrained = kind == RegionKind::Device && flags;
    if (size)
      *pointer =
          pointerTo(runtime.allocations.allocate({size, kind, currentDevice(), flags, isFineGrained}).region.address);
  });
}

/// Like the real runtime, hipFree and hipHostFree each take the other's memory.
const Allocation &freeable(Runtime &runtime, const void *start) {
  const Allocation *allocation = runtime.allocations.startingAt(addressOf(start));
  require(allocation && allocation->region.kind != RegionKind::Registered && !allocation->isVariable);
  return *allocation;
}

sim::Region regionAt(Runtime &runtime, const void *pointer, hipError_t otherwise = hipErrorInvalidValue) {
  std::optional<sim::Region> region = runtime.memory.regionAt(reinterpret_cast<uint64_t>(pointer));
  require(region.has_value(), otherwise);
  return *region;
}

/// HIP 6 renumbered the types, to make 0 the type of ordinary memory.
hipMemoryType memoryTypeOf(const sim::Region &region) {
  if (hipMajor() < 6) return static_cast<hipMemoryType>(region.kind == RegionKind::Managed || isOnHost(region) ? 0 : 1);
  return static_cast<hipMemoryType>(region.kind == RegionKind::Managed ? 3 : isOnHost(region) ? 1 : 2);
}

unsigned flagsOf(Runtime &runtime, const sim::Region &region) {
  const Allocation *allocation = runtime.allocations.startingAt(region.address);
  return allocation ? allocation->flags : 0;
}

/// Host and device share one memory, so a hint about where pages should live has only its arguments to check.
hipError_t placementHint(const void *start, size_t size, int device, hipStream_t stream) {
  return api([&](Runtime &runtime) {
    runtime.streams[stream];
    if (device != hipCpuDeviceId) runtime.device(device);
    require(size && regionAt(runtime, start).contains(reinterpret_cast<uint64_t>(start), size));
  });
}

[[clang::no_destroy]] std::map<hipMemPoolAttr, uint64_t> poolAttributes;

hipMemPool_t defaultPool(Runtime &) { return reinterpret_cast<hipMemPool_t>(&poolAttributes); }

/// The pool keeps no freed memory, so its policies are only remembered. Its statistics are not kept.
uint64_t &poolPolicy(Runtime &runtime, hipMemPool_t pool, hipMemPoolAttr attribute) {
  require(pool == defaultPool(runtime));
  if (attribute > hipMemPoolAttrReleaseThreshold) {
    runtime.reports.fail(Status::Unsupported, "the statistics of a memory pool are not supported");
    throw Refusal{hipErrorNotSupported};
  }
  return poolAttributes.insert({attribute, attribute != hipMemPoolAttrReleaseThreshold}).first->second;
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
REGWAVE_EXPORT hipError_t hipExtHostAlloc(void **pointer, size_t size, unsigned flags) {
  return hipHostMalloc(pointer, size, flags);
}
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
  return api([&](Runtime &runtime) {
    refuseUnsafeDuringCapture();
    if (!pointer) return;
    runtime.queues.wait(runtime.streams.workOfDevice(freeable(runtime, pointer).device));
    runtime.allocations.release(addressOf(pointer));
  });
}

hipError_t hipHostFree(void *pointer) { return hipFree(pointer); }
hipError_t hipFreeHost(void *pointer) { return hipFree(pointer); }

hipError_t hipMallocAsync(void **pointer, size_t size, hipStream_t handle) {
  return api([&](Runtime &runtime) {
    deref(pointer) = nullptr;
    Stream &stream = runtime.streams[handle];
    if (!size) return;
    if (stream.capture) {
      *pointer = pointerTo(captureAllocation(runtime, stream, size));
      return;
    }
    *pointer = pointerTo(runtime.allocations.allocate({.size = size, .device = stream.device()}).region.address);
    runtime.streams.submit(stream, Allocate{addressOf(*pointer)});
  });
}

hipError_t hipFreeAsync(void *pointer, hipStream_t handle) {
  return api([&](Runtime &runtime) {
    Stream &stream = runtime.streams[handle];
    if (stream.capture) return captureFree(runtime, stream, addressOf(pointer));
    if (pointer) runtime.streams.submit(stream, Free{freeable(runtime, pointer).region.address});
  });
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device) {
  return api([&](Runtime &runtime) {
    runtime.device(device);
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
    refuseUnsafeDuringCapture();
    require(start && size);
    runtime.allocations.registerMemory(addressOf(start), size, currentDevice(), flags);
  });
}

hipError_t hipHostUnregister(void *start) {
  return api([&](Runtime &runtime) {
    refuseUnsafeDuringCapture();
    require(start);
    const Allocation *allocation = runtime.allocations.startingAt(addressOf(start));
    require(allocation && allocation->region.kind == RegionKind::Registered, hipErrorHostMemoryNotRegistered);
    runtime.queues.wait(runtime.streams.allWork());
    runtime.allocations.release(addressOf(start));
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
    if (available) *available = runtime.allocations.freeBytes(currentDevice());
    if (total) *total = runtime.totalMemory();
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
