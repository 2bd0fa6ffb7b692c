// Asking what a pointer is.
#include "host/runtime/runtime.h"

#include <cstring>

using namespace regwave;
using namespace regwave::hip;
using sim::RegionKind;

namespace {

/// Nothing for the program's ordinary memory.
std::optional<Allocation> find(Runtime &runtime, const void *pointer) {
  const uint64_t address = addressOf(pointer);
  if (const Allocation *allocation = runtime.allocations.holding(address)) return *allocation;
  // Variables, and what kernels have got from malloc.
  const std::optional<sim::Region> region = runtime.memory.regionAt(address);
  if (!region) return std::nullopt;
  return Allocation{.region = *region, .device = currentDevice(), .name = {}};
}

Allocation findOr(Runtime &runtime, const void *pointer, hipError_t error = hipErrorInvalidValue) {
  std::optional<Allocation> allocation = find(runtime, pointer);
  if (!allocation) throw Refusal{error};
  return std::move(*allocation);
}

bool isManaged(const Allocation &allocation) { return allocation.region.kind == RegionKind::Managed; }
bool hasHostPointer(const Allocation &allocation) { return isOnHost(allocation.region) || isManaged(allocation); }

/// Host or device. HIP 6 renumbered the types, to make 0 the type of ordinary memory.
unsigned memoryTypeOf(const Allocation &allocation) { return !hasHostPointer(allocation) + (hipMajor() >= 6); }

/// Stores as many bytes as ROCm does, which for some attributes is fewer than CUDA's. A refusal stores a blank.
hipError_t getAttribute(void *result, hipPointer_attribute attribute, void *pointer,
                        const std::optional<Allocation> &found) {
  const Allocation allocation = found.value_or(Allocation{});
  auto store = [&]<class T>(T value, T blank = {}, bool applies = true) {
    std::memcpy(result, static_cast<const void *>(found && applies ? &value : &blank), sizeof(T));
    return found && applies ? hipSuccess : hipErrorInvalidValue;
  };
  switch (attribute) {
  case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: return store(memoryTypeOf(allocation));
  case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: return store(addressOf(pointer));
  case HIP_POINTER_ATTRIBUTE_HOST_POINTER: return store(addressOf(pointer), {}, hasHostPointer(allocation));
  case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS: return store(allocation.syncsCopies);
  case HIP_POINTER_ATTRIBUTE_BUFFER_ID: return store(allocation.number);
  case HIP_POINTER_ATTRIBUTE_IS_MANAGED: return store(isManaged(allocation));
  case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return store(static_cast<int>(allocation.device), hipInvalidDeviceId);
  case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: return store(allocation.region.address);
  case HIP_POINTER_ATTRIBUTE_RANGE_SIZE: return store(static_cast<uint32_t>(allocation.region.size));
  case HIP_POINTER_ATTRIBUTE_MAPPED: return store(true);
  case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS: std::ignore = store(allocation.flags); return hipSuccess;
  // ROCm has none of these.
  case HIP_POINTER_ATTRIBUTE_CONTEXT:
  case HIP_POINTER_ATTRIBUTE_P2P_TOKENS:
  case HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE:
  case HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
  case HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
  case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return hipErrorNotSupported;
  }
  return hipErrorInvalidValue;
}

} // namespace

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
  constexpr unsigned ManagedType = 3;
  return api([&](Runtime &runtime) {
    require(attributes && (pointer || hipMajor() >= 7));
    const std::optional<Allocation> allocation = find(runtime, pointer);
    if (!allocation) {
      require(hipMajor() >= 6);
      *attributes = {};
      attributes->device = hipInvalidDeviceId;
      return;
    }
    void *address = const_cast<void *>(pointer);
    const unsigned type = isManaged(*allocation) && hipMajor() >= 6 ? ManagedType : memoryTypeOf(*allocation);
    *attributes = {static_cast<hipMemoryType>(type),
                   static_cast<int>(allocation->device),
                   address,
                   hasHostPointer(*allocation) ? address : nullptr,
                   isManaged(*allocation),
                   allocation->flags};
  });
}

hipError_t hipPointerGetAttribute(void *result, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
  return api([&](Runtime &runtime) {
    require(result && pointer);
    const hipError_t error = getAttribute(result, attribute, pointer, find(runtime, pointer));
    require(error == hipSuccess, error);
  });
}

/// An attribute that does not apply is no error here.
hipError_t hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute *attributes, void **results,
                                      hipDeviceptr_t pointer) {
  return api([&](Runtime &runtime) {
    require(count && attributes && results && pointer);
    const std::optional<Allocation> allocation = find(runtime, pointer);
    for (unsigned i = 0; i < count; ++i) {
      require(results[i]);
      std::ignore = getAttribute(results[i], attributes[i], pointer, allocation);
    }
  });
}

REGWAVE_EXPORT hipError_t hipPointerSetAttribute(const void *value, hipPointer_attribute attribute,
                                                 hipDeviceptr_t pointer) {
  return api([&](Runtime &runtime) {
    require(pointer && attribute == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    const unsigned syncs = deref(static_cast<const unsigned *>(value));
    require(syncs <= 1);
    Allocation *allocation = runtime.allocations.holding(addressOf(pointer));
    require(allocation, hipErrorInvalidDevicePointer);
    allocation->syncsCopies = syncs;
  });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *size, hipDeviceptr_t pointer) {
  return api([&](Runtime &runtime) {
    const sim::Region region =
        findOr(runtime, pointer, hipMajor() < 6 ? hipErrorInvalidDevicePointer : hipErrorNotFound).region;
    if (start) *start = pointerTo(region.address);
    if (size) *size = region.size;
  });
}

hipError_t hipMemPtrGetInfo(void *pointer, size_t *size) {
  return api([&](Runtime &runtime) { deref(size) = findOr(runtime, pointer).region.size; });
}

hipError_t hipHostGetDevicePointer(void **devicePointer, void *hostPointer, unsigned flags) {
  return api([&](Runtime &runtime) {
    require(flags == 0 && find(runtime, hostPointer));
    deref(devicePointer) = hostPointer;
  });
}

hipError_t hipHostGetFlags(unsigned *flags, void *hostPointer) {
  return api([&](Runtime &runtime) {
    const Allocation allocation = findOr(runtime, hostPointer);
    require(allocation.region.kind == RegionKind::PinnedHost || isManaged(allocation));
    deref(flags) = allocation.flags;
  });
}
