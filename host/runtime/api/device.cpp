// Choosing a device, its settings, and resetting it.
#include "host/runtime/runtime.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

constexpr auto StackLimit = static_cast<hipLimit_t>(0);
constexpr size_t MaxStackBytes = (128 << 10) - 16;

template <class T> hipError_t constant(T *result, std::type_identity_t<T> value, int device = 0) {
  return query(result, device, [&](Runtime &) { return value; });
}

} // namespace

hipError_t hipInit(unsigned flags) {
  return api([&](Runtime &) { require(flags == 0); });
}

hipError_t hipSetDevice(int device) {
  return api([&](Runtime &runtime) {
    runtime.device(device);
    currentDevice() = device;
  });
}

hipError_t hipRuntimeGetVersion(int *version) {
  return constant(version, hipMajor() == HIP_VERSION_MAJOR ? HIP_VERSION : hipMajor() * 10'000'000);
}

hipError_t hipDriverGetVersion(int *version) { return hipRuntimeGetVersion(version); }
hipError_t hipGetDeviceCount(int *count) {
  return query(count, 0, [](Runtime &runtime) { return runtime.devices.size(); });
}
hipError_t hipGetDevice(int *device) { return constant(device, currentDevice()); }
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) { return constant(device, ordinal, ordinal); }
hipError_t hipDeviceTotalMem(size_t *size, hipDevice_t device) {
  return query(size, device, std::mem_fn(&Runtime::totalMemory));
}

hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit) {
  return query(value, 0, [&](Runtime &runtime) -> size_t {
    require(limit == StackLimit || limit == hipLimitMallocHeapSize, hipErrorUnsupportedLimit);
    return limit == StackLimit ? runtime.devices[currentDevice()].stackBytes
                               : runtime.devices[currentDevice()].firstHeapBytes;
  });
}

// The heap grows as it is used, so its limit is only a first size.
REGWAVE_EXPORT hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  return api([&](Runtime &runtime) {
    require(limit == StackLimit || limit == hipLimitMallocHeapSize, hipErrorUnsupportedLimit);
    require(limit == StackLimit ? value <= MaxStackBytes : value < runtime.totalMemory());
    if (limit == StackLimit)
      runtime.devices[currentDevice()].stackBytes = value;
    else
      runtime.devices[currentDevice()].firstHeapBytes = value;
  });
}

hipError_t hipSetDeviceFlags(unsigned flags) {
  return api([&](Runtime &runtime) {
    require(!(flags & ~(hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax)));
    runtime.devices[currentDevice()].flags = flags;
  });
}

hipError_t hipGetDeviceFlags(unsigned *flags) {
  return query(flags, 0, [](Runtime &runtime) { return runtime.devices[currentDevice()].flags; });
}

// AMD GPUs have no cache or LDS setting to choose, and HIP documents these as hints that it ignores.
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t) { return hipSuccess; }
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig) { return hipSuccess; }
hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config) { return constant(config, hipFuncCachePreferNone); }

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config) {
  return constant(config, hipSharedMemBankSizeFourByte);
}

// A device is not its own peer, and there is no other.
hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) { return constant(can, 0, device != peer); }

hipError_t hipDeviceEnablePeerAccess(int, unsigned flags) {
  return lastError() = flags ? hipErrorInvalidValue : hipErrorInvalidDevice;
}

hipError_t hipDeviceDisablePeerAccess(int) { return lastError() = hipErrorInvalidDevice; }

hipError_t hipDeviceReset() {
  return api([](Runtime &runtime) {
    const unsigned device = currentDevice();
    runtime.queues.wait(runtime.streams.allWork());
    std::vector<uint64_t> owned;
    for (const auto &[address, allocation] : runtime.allocations)
      if (allocation.device == device && !allocation.isVariable) owned.push_back(address);
    for (const uint64_t address : owned) runtime.allocations.release(address);
    for (Binary *binary : runtime.registered) binary->unload(device);
    runtime.streams.destroyAll(device);
    runtime.events.removeIf([&](const Event &event) { return event.device == device; });
  });
}

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}
