// Choosing a device, its settings, and resetting it.
#include "host/runtime/api/peers.h"
#include "host/runtime/pools.h"
#include "host/runtime/runtime.h"

#include "llvm/Support/MathExtras.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

/// HIP 5.2 names neither the first nor the last of the limits.
constexpr int StackLimit = 0, LimitCount = 3;
constexpr size_t MaxStackBytes = (128 << 10) - 16, StackAlignment = 16;

constinit thread_local bool hasChosenDevice = false;

template <class T> hipError_t constant(T *result, std::type_identity_t<T> value, int device = 0) {
  return query(result, device, [&](Runtime &) { return value; });
}

/// The only other limit that ROCm has is the heap's.
bool isStackLimit(int limit) {
  require(limit < LimitCount);
  require(limit == StackLimit || limit == hipLimitMallocHeapSize, hipErrorUnsupportedLimit);
  return limit == StackLimit;
}

void releaseAllocations(Runtime &runtime, unsigned device) {
  std::vector<uint64_t> owned;
  for (const auto &[address, allocation] : runtime.allocations)
    if (allocation.device == device && !allocation.isVariable) owned.push_back(address);
  for (const uint64_t address : owned) runtime.allocations.release(address);
}

/// As on ROCm, the handles of events and modules stay valid.
void resetDevice(Runtime &runtime, unsigned device) {
  runtime.queues.wait(runtime.streams.workOfDevice(device));
  runtime.streams.destroyAll(device);
  endPeerAccess(runtime, device);
  releaseAllocations(runtime, device);
  pools().destroyAll(device);
  for (Binary *binary : runtime.registered) binary->unload(device);
  runtime.devices[device] = {.accessors = 1u << device, .usedBytes = runtime.devices[device].usedBytes};
}

} // namespace

hipError_t hipInit(unsigned flags) {
  return api([&](Runtime &) { require(flags == 0); });
}

// A program may ask for the version where it has no device.
hipError_t hipRuntimeGetVersion(int *version) {
  if (!version) return api([](Runtime &) { throw Refusal{hipErrorInvalidValue}; });
  *version = hipMajor() == HIP_VERSION_MAJOR ? HIP_VERSION : hipMajor() * 10'000'000;
  return hipSuccess;
}

hipError_t hipDriverGetVersion(int *version) { return hipRuntimeGetVersion(version); }

hipError_t hipGetDeviceCount(int *count) {
  if (count) *count = 0; // This goes with hipErrorNoDevice.
  return query(count, 0, [](Runtime &runtime) { return runtime.devices.size(); });
}

hipError_t hipGetDevice(int *device) { return constant(device, currentDevice()); }
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) { return constant(device, ordinal, ordinal); }

hipError_t hipSetDevice(int device) {
  return api([&](Runtime &runtime) {
    runtime.device(device);
    currentDevice() = device;
    hasChosenDevice = true;
  });
}

// No device is ever busy, so a thread that has chosen none gets the first of these.
REGWAVE_EXPORT hipError_t hipSetValidDevices(int *devices, int count) {
  return api([&](Runtime &runtime) {
    require(static_cast<size_t>(count) <= runtime.devices.size() && (devices || count == 0));
    for (const int device : std::span(devices, count)) runtime.device(device);
    if (!hasChosenDevice) currentDevice() = count ? devices[0] : 0;
  });
}

hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit) {
  return query(value, 0, [&](Runtime &runtime) {
    const Device &device = runtime.devices[currentDevice()];
    return isStackLimit(limit) ? device.stackBytes : device.firstHeapBytes;
  });
}

// The heap grows as it is used, so its limit is only a first size.
REGWAVE_EXPORT hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  return api([&](Runtime &runtime) {
    Device &device = runtime.devices[currentDevice()];
    if (isStackLimit(limit)) {
      require(value <= MaxStackBytes);
      device.stackBytes = llvm::alignTo(value, StackAlignment);
    } else {
      require(value < runtime.totalMemory());
      device.firstHeapBytes = value;
    }
  });
}

hipError_t hipSetDeviceFlags(unsigned flags) {
  return api([&](Runtime &runtime) {
    require(!(flags & ~(hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax)));
    require(std::popcount(flags & hipDeviceScheduleMask) <= 1);
    runtime.devices[currentDevice()].flags = flags & hipDeviceScheduleMask;
  });
}

hipError_t hipGetDeviceFlags(unsigned *flags) {
  return query(flags, 0, [](Runtime &runtime) { return runtime.devices[currentDevice()].flags; });
}

// AMD GPUs have no cache or LDS setting to choose, and HIP documents these as hints that it ignores.
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config) {
  return api([&](Runtime &) { require(static_cast<unsigned>(config) <= hipFuncCachePreferEqual); });
}

hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config) {
  return api([&](Runtime &) { require(static_cast<unsigned>(config) <= hipSharedMemBankSizeEightByte); });
}

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config) { return constant(config, hipFuncCachePreferNone); }

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config) {
  return constant(config, hipSharedMemBankSizeFourByte);
}

hipError_t hipDeviceReset() {
  return api([](Runtime &runtime) { resetDevice(runtime, currentDevice()); });
}

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}
