// Contexts. As on ROCm, a context is no more than another name for a device.
#include "host/runtime/runtime.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

[[clang::no_destroy]] thread_local llvm::SmallVector<hipCtx_t> pushed;

hipCtx_t contextOf(Runtime &runtime, int device) { return reinterpret_cast<hipCtx_t>(&runtime.device(device)); }

unsigned deviceOf(Runtime &runtime, hipCtx_t context, hipError_t otherwise = hipErrorInvalidContext) {
  for (unsigned device = 0; device < runtime.devices.size(); ++device)
    if (contextOf(runtime, device) == context) return device;
  throw Refusal{otherwise};
}

/// For what ROCm declares and does not do. A program that relied on it here would fail on a GPU.
hipError_t absentFromRocm() {
  return api([](Runtime &) { throw Refusal{hipErrorNotSupported}; });
}

hipError_t checkOnly(int device) {
  return api([&](Runtime &runtime) { runtime.device(device); });
}

hipError_t checkOnly(hipCtx_t context) {
  return api([&](Runtime &runtime) { deviceOf(runtime, context); });
}

} // namespace

// Unlike CUDA's, this and hipCtxPopCurrent leave the current device as it is.
hipError_t hipCtxCreate(hipCtx_t *context, unsigned flags, hipDevice_t device) {
  return api([&](Runtime &runtime) {
    require(context && static_cast<size_t>(device) < runtime.devices.size());
    runtime.devices[device].flags = flags;
    pushed.push_back(*context = contextOf(runtime, device));
  });
}

hipError_t hipCtxDestroy(hipCtx_t context) {
  return api([&](Runtime &runtime) {
    deviceOf(runtime, context, hipErrorInvalidValue);
    if (!pushed.empty() && pushed.back() == context) pushed.pop_back();
  });
}

hipError_t hipCtxPushCurrent(hipCtx_t context) {
  return api([&](Runtime &runtime) {
    currentDevice() = deviceOf(runtime, context);
    pushed.push_back(context);
  });
}

hipError_t hipCtxPopCurrent(hipCtx_t *context) {
  return api([&](Runtime &) {
    require(!pushed.empty(), hipErrorInvalidContext);
    if (context) *context = pushed.back();
    pushed.pop_back();
  });
}

hipError_t hipCtxSetCurrent(hipCtx_t context) {
  return api([&](Runtime &runtime) {
    if (context) currentDevice() = deviceOf(runtime, context);
    if (!pushed.empty()) pushed.pop_back();
    if (context) pushed.push_back(context);
  });
}

hipError_t hipCtxGetCurrent(hipCtx_t *context) { return hipDevicePrimaryCtxRetain(context, currentDevice()); }
hipError_t hipCtxGetDevice(hipDevice_t *device) { return hipGetDevice(device); }
hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig *config) { return hipDeviceGetSharedMemConfig(config); }

// On ROCm these give no access: only hipDeviceEnablePeerAccess does.
hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned) { return checkOnly(peer); }
hipError_t hipCtxDisablePeerAccess(hipCtx_t peer) { return checkOnly(peer); }

#if HIP_VERSION_MAJOR < 7
hipError_t hipCtxGetApiVersion(hipCtx_t, int *) { return absentFromRocm(); }
#else
hipError_t hipCtxGetApiVersion(hipCtx_t, unsigned *) { return absentFromRocm(); }
#endif
hipError_t hipCtxGetCacheConfig(hipFuncCache_t *) { return absentFromRocm(); }
hipError_t hipCtxGetFlags(unsigned *) { return absentFromRocm(); }
hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig) { return absentFromRocm(); }
hipError_t hipCtxSynchronize() { return absentFromRocm(); }

hipError_t hipCtxSetCacheConfig(hipFuncCache_t config) {
  const hipError_t error = hipDeviceSetCacheConfig(config);
  return error ? error : absentFromRocm();
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t device) {
  return api([&](Runtime &runtime) {
    const hipCtx_t primary = contextOf(runtime, device);
    deref(context) = primary;
  });
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) { return checkOnly(device); }
hipError_t hipDevicePrimaryCtxReset(hipDevice_t device) { return checkOnly(device); }

hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned) {
  return api([&](Runtime &runtime) {
    runtime.device(device);
    throw Refusal{hipErrorContextAlreadyInUse};
  });
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned *flags, int *isActive) {
  return api([&](Runtime &runtime) {
    const bool hasMemory = runtime.device(device).usedBytes > 0;
    if (flags) *flags = 0;
    if (isActive) *isActive = hasMemory || !runtime.streams.workOfDevice(device).empty();
  });
}
