// The cases of devices_test.cpp. It is built with -fno-offload-uniform-block, and run with two devices.
#include "tests/host/runtime/scenario.h"

#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>

__device__ int variable = 5;

__global__ __launch_bounds__(64) void set(int *to, int value) { to[threadIdx.x] = value; }
__global__ void addToVariable(int value) { variable += value; }
__global__ void storeSize(int *to) { to[blockIdx.x * 64 + threadIdx.x] = blockDim.x; }

/// Each grid gets the number of its neighbour, which has it only after the barrier.
__global__ void exchange(int *values) {
  const auto grids = cooperative_groups::this_multi_grid();
  const unsigned own = grids.grid_rank();
  if (threadIdx.x == 0)
    __hip_atomic_store(values + own, 100 * grids.size() + grids.thread_rank(), __ATOMIC_RELAXED,
                       __HIP_MEMORY_SCOPE_SYSTEM);
  grids.sync();
  if (threadIdx.x == 0)
    values[2 + own] =
        __hip_atomic_load(values + (own + 1) % grids.num_grids(), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
}

int *onSecondDevice() {
  OK(hipSetDevice(1));
  int *values = onDevice(1);
  OK(hipSetDevice(0));
  return values;
}

SCENARIO(peerNeverEnabled) {
  int *before = onSecondDevice();
  if (repaired) OK(hipDeviceEnablePeerAccess(1, 0));
  for (int *values : {before, onSecondDevice()}) {
    set<<<1, 1>>>(values, 3);
    EXPECT(readBack(values) == 3);
  }
}

SCENARIO(peerDisabled) {
  OK(hipDeviceEnablePeerAccess(1, 0));
  int *values = onSecondDevice();
  if (!repaired) OK(hipDeviceDisablePeerAccess(1));
  set<<<1, 1>>>(values, 3);
}

// A launch runs on its stream's device, and access goes only one way.
SCENARIO(peerOfStream) {
  int *values = onDevice(1);
  OK(hipDeviceEnablePeerAccess(1, 0));
  OK(hipSetDevice(1));
  const hipStream_t stream = newStream();
  if (repaired) OK(hipDeviceEnablePeerAccess(0, 0));
  OK(hipSetDevice(0));
  set<<<1, 1, 0, stream>>>(values, 3);
}

int variableOn(int device) {
  int value = 0;
  OK(hipSetDevice(device));
  OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(variable), sizeof value));
  return value;
}

SCENARIO(ownVariables) {
  addToVariable<<<1, 1>>>(1);
  OK(hipSetDevice(1));
  addToVariable<<<1, 1>>>(20);
  EXPECT(variableOn(0) == 6 && variableOn(1) == 25);
  OK(hipDeviceReset());
  EXPECT(variableOn(0) == 6 && variableOn(1) == 5);
}

SCENARIO(barrierAcrossDevices) {
  int *values = pinned(4);
  void *arguments[] = {&values};
  hipLaunchParams parts[2];
  for (unsigned device = 0; device < 2; ++device) {
    OK(hipSetDevice(device));
    parts[device] = {reinterpret_cast<void *>(exchange), 1, 3 + device, arguments, 0, newStream()};
  }
  OK(hipLaunchCooperativeKernelMultiDevice(parts, 2, 0));
  EXPECT(values[2] == 703 && values[3] == 700);
  parts[1].stream = parts[0].stream;
  EXPECT(hipExtLaunchMultiKernelMultiDevice(parts, 2, 0) == hipErrorInvalidDevice);
}

SCENARIO(partialWorkgroup) {
  int *values = pinned(128);
  void *arguments[] = {&values};
  hipFunction_t function = nullptr;
  OK(hipGetFuncBySymbol(&function, reinterpret_cast<void *>(storeSize)));
  OK(hipExtModuleLaunchKernel(function, 70, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
  OK(hipDeviceSynchronize());
  EXPECT(values[63] == 64 && values[64] == 6 && values[69] == 6 && values[70] == 0);
}

// The program may hide devices itself, although its code is registered by now.
SCENARIO(listBuses) {
  if (repaired) setenv("HIP_VISIBLE_DEVICES", "1", 1);
  int count = -1;
  std::printf("%s", hipGetErrorName(hipGetDeviceCount(&count)));
  for (int device = 0; device < count; ++device) {
    hipDeviceProp_t properties;
    OK(hipGetDeviceProperties(&properties, device));
    std::printf(" %02x", properties.pciBusID);
  }
  std::printf(" (%d)\n", count);
}

SCENARIO(launchIgnored) {
  set<<<1, 65>>>(onDevice(65), 0);
  if (repaired) EXPECT(hipPeekAtLastError() == hipErrorLaunchFailure);
}

// Before HIP 7, the call in between clears the error.
SCENARIO(launchCheckedLate) {
  set<<<1, 65>>>(onDevice(65), 0);
  if (!repaired) OK(hipDeviceSynchronize());
  (void)hipGetLastError();
}

SCENARIO(launchInDestroyedStream) {
  const hipStream_t stream = newStream();
  OK(hipStreamDestroy(stream));
  hipExtLaunchKernelGGL(addToVariable, 1, 1, 0, stream, nullptr, nullptr, 0, 1);
  if (repaired) EXPECT(hipGetLastError() == hipErrorInvalidValue);
}

SCENARIO(launchReturnsError) {
  int *values = onDevice(65), value = 0;
  void *arguments[] = {&values, &value};
  EXPECT(hipLaunchKernel(reinterpret_cast<void *>(set), 1, 65, arguments) != hipSuccess && repaired);
}

SCENARIO(unsupportedCall) { EXPECT(hipIpcCloseMemHandle(nullptr) == hipErrorNotSupported && repaired); }

SCENARIO(badModule) {
  hipModule_t module = nullptr;
  EXPECT(hipModuleLoadData(&module, "This text is long enough for any header, and is no code.") && repaired);
}

int main(int argc, char **argv) { return runScenario(argc, argv); }
