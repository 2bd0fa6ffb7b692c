// The calls about devices, contexts, modules and launches, in this process and with two devices. The codes are those
// of ROCm's runtime, by its source.
#include "tests/testing.h"

#include "pipeline/hip_5_2/include/regwave/hip_5_2/later_functions.h"

#include <gtest/gtest.h>

#include <array>
#include <thread>

extern "C" hipError_t hipLaunchKernelExC(const void *, const void *, void **);
extern "C" float __gnu_h2f_ieee(uint16_t);
extern "C" uint16_t __gnu_f2h_ieee(float);

namespace regwave::testing {
namespace {

#define OK(call) ASSERT_EQ(call, hipSuccess)

constexpr auto StackLimit = static_cast<hipLimit_t>(0);

class DeviceCalls : public ::testing::Test {
protected:
  void SetUp() override {
    setenv("REGWAVE_DEVICES", "2", 1);
    OK(hipSetDevice(0));
    OK(hipModuleLoad(&module, builtPath("tests/module.co").c_str()));
    OK(hipModuleGetFunction(&affine, module, "affine"));
    OK(hipMallocManaged(&values, 256 * sizeof(int)));
  }

  /// One work-item of `affine` makes the first value 2 * value + 1 + 7.
  void expectFirstValue(int expected) const {
    OK(hipDeviceSynchronize());
    EXPECT_EQ(values[0], expected);
  }

  static int current() {
    int device = -1;
    EXPECT_EQ(hipGetDevice(&device), hipSuccess);
    return device;
  }

  static size_t stackBytes() {
    size_t bytes = 0;
    EXPECT_EQ(hipDeviceGetLimit(&bytes, StackLimit), hipSuccess);
    return bytes;
  }

  hipModule_t module = nullptr;
  hipFunction_t affine = nullptr;
  char shift = 1;
  int *values = nullptr;
  short factor = 2;
  void *arguments[3] = {&shift, static_cast<void *>(&values), &factor};
};

TEST_F(DeviceCalls, TellDevicesApart) {
  char id[13];
  int found = -1;
  OK(hipDeviceGetPCIBusId(id, sizeof id, 1));
  OK(hipDeviceGetByPCIBusId(&found, id));
  EXPECT_EQ(found, 1);
  EXPECT_EQ(hipDeviceGetPCIBusId(id, 12, 1), hipErrorInvalidValue);
  for (const char *unknown : {"", "0000:", "0000:ff:00.0"})
    EXPECT_EQ(hipDeviceGetByPCIBusId(&found, unknown), hipErrorInvalidValue);
  hipUUID first, second;
  OK(hipDeviceGetUuid(&first, 0));
  OK(hipDeviceGetUuid(&second, 1));
  EXPECT_NE(std::string(first.bytes, 16), std::string(second.bytes, 16));
  EXPECT_EQ(hipDeviceGetUuid(nullptr, 2), hipErrorInvalidDevice);
}

TEST_F(DeviceCalls, KeepTrackOfPeers) {
  int can = -1;
  uint32_t type = 0, hops = 0;
  OK(hipDeviceGetP2PAttribute(&can, hipDevP2PAttrAccessSupported, 0, 1));
  EXPECT_EQ(can, 1);
  OK(hipDeviceCanAccessPeer(&can, 1, 1));
  EXPECT_EQ(can, 0);
  OK(hipExtGetLinkTypeAndHopCount(0, 1, &type, &hops));
  EXPECT_EQ(hops, 1u);
  EXPECT_EQ(hipExtGetLinkTypeAndHopCount(0, -1, &type, &hops), hipErrorInvalidValue);
  EXPECT_EQ(hipExtGetLinkTypeAndHopCount(0, 2, &type, &hops), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceDisablePeerAccess(1), hipErrorPeerAccessNotEnabled);
  OK(hipDeviceEnablePeerAccess(1, 0));
  EXPECT_EQ(hipDeviceEnablePeerAccess(1, 0), hipErrorPeerAccessAlreadyEnabled);
  OK(hipDeviceDisablePeerAccess(1));
}

TEST_F(DeviceCalls, ResetOnlyTheCurrentDevice) {
  void *buffer = nullptr;
  unsigned flags = 0;
  OK(hipDeviceSetLimit(StackLimit, 2001));
  OK(hipDeviceEnablePeerAccess(1, 0));
  OK(hipSetDevice(1));
  EXPECT_EQ(stackBytes(), 1024u);
  OK(hipDeviceSetLimit(StackLimit, 4096));
  OK(hipSetDeviceFlags(hipDeviceScheduleYield | hipDeviceMapHost));
  OK(hipGetDeviceFlags(&flags));
  EXPECT_EQ(flags, unsigned{hipDeviceScheduleYield});
  OK(hipMalloc(&buffer, 4));
  OK(hipDeviceReset());
  OK(hipGetDeviceFlags(&flags));
  EXPECT_EQ(flags, unsigned{hipDeviceScheduleSpin});
  EXPECT_EQ(stackBytes(), 1024u);
  EXPECT_EQ(hipFree(buffer), hipErrorInvalidValue);
  OK(hipSetDevice(0));
  EXPECT_EQ(stackBytes(), 2016u);
  EXPECT_EQ(hipDeviceDisablePeerAccess(1), hipErrorPeerAccessNotEnabled);
  OK(hipFree(values));
}

TEST_F(DeviceCalls, RefuseBadSettings) {
  EXPECT_EQ(hipSetDeviceFlags(hipDeviceScheduleSpin | hipDeviceScheduleYield), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceSetLimit(hipLimitPrintfFifoSize, 1), hipErrorUnsupportedLimit);
  EXPECT_EQ(hipDeviceSetLimit(static_cast<hipLimit_t>(3), 1), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceSetCacheConfig(static_cast<hipFuncCache_t>(4)), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceSetSharedMemConfig(static_cast<hipSharedMemConfig>(3)), hipErrorInvalidValue);
  EXPECT_EQ(hipExtGetLastError(), hipErrorInvalidValue);
  EXPECT_EQ(hipExtGetLastError(), hipSuccess);
}

TEST_F(DeviceCalls, GiveAThreadTheFirstValidDevice) {
  int order[] = {1, 0}, absent = 2;
  EXPECT_EQ(hipSetValidDevices(&absent, 1), hipErrorInvalidDevice);
  OK(hipSetValidDevices(order, 2));
  EXPECT_EQ(current(), 0);
  std::thread([&] {
    OK(hipSetValidDevices(order, 2));
    EXPECT_EQ(current(), 1);
  }).join();
}

TEST_F(DeviceCalls, TakeAContextForItsDevice) {
  hipCtx_t primary = nullptr, seen = nullptr;
  OK(hipDevicePrimaryCtxRetain(&primary, 1));
  OK(hipCtxPushCurrent(primary));
  EXPECT_EQ(current(), 1);
  OK(hipCtxGetCurrent(&seen));
  EXPECT_EQ(seen, primary);
  OK(hipCtxCreate(&seen, 0, 0));
  OK(hipCtxDestroy(seen));
  OK(hipCtxPopCurrent(&seen));
  EXPECT_EQ(seen, primary);
  EXPECT_EQ(hipCtxPopCurrent(&seen), hipErrorInvalidContext);
  EXPECT_EQ(hipCtxPushCurrent(nullptr), hipErrorInvalidContext);
  EXPECT_EQ(hipDevicePrimaryCtxSetFlags(0, 0), hipErrorContextAlreadyInUse);
  EXPECT_EQ(hipCtxSynchronize(), hipErrorNotSupported);
}

TEST_F(DeviceCalls, FindFunctionsByName) {
  hipDriverProcAddressQueryResult status{};
  const auto find = [&](const char *name, int version = 600, uint64_t flags = 0) {
    void *function = nullptr;
    std::ignore = hipGetProcAddress(name, &function, version, flags, &status);
    return function;
  };
  EXPECT_EQ(find("hipFree", 600, 2), reinterpret_cast<void *>(hipFree));
  EXPECT_EQ(find("hipLaunchHostFunc", 600, 2), reinterpret_cast<void *>(hipLaunchHostFunc_spt));
  for (const int version : {502, 50'221'153})
    EXPECT_EQ(find("hipGetDeviceProperties", version), find("hipGetDevicePropertiesR0000"));
  for (const int version : {600, 60'342'131})
    EXPECT_EQ(find("hipGetDeviceProperties", version), find("hipGetDevicePropertiesR0600"));
  EXPECT_EQ(status, HIP_GET_PROC_ADDRESS_SUCCESS);
  EXPECT_EQ(find("malloc"), nullptr);
  EXPECT_EQ(status, HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  EXPECT_STREQ(hipApiName(7), "hipConfigureCall");
}

TEST_F(DeviceCalls, DescribeErrors) {
  const char *text = nullptr;
  OK(hipDrvGetErrorString(hipErrorNotReady, &text));
  EXPECT_STREQ(text, "device not ready");
  OK(hipDrvGetErrorName(hipErrorUnknown, &text));
  EXPECT_EQ(hipDrvGetErrorName(static_cast<hipError_t>(1000), &text), hipErrorInvalidValue);
}

TEST_F(DeviceCalls, ConvertHalves) {
  EXPECT_EQ(__gnu_h2f_ieee(0xbe00), -1.5f);
  EXPECT_EQ(__gnu_f2h_ieee(-1.5f), 0xbe00);
}

TEST_F(DeviceCalls, LaunchArgumentsThatWereSetUpOneByOne) {
  EXPECT_EQ(hipLaunchByPtr(affine), hipErrorMissingConfiguration);
  OK(hipConfigureCall(1, 1));
  OK(hipSetupArgument(&factor, sizeof factor, 16));
  OK(hipSetupArgument(&shift, sizeof shift, 0));
  OK(hipSetupArgument(static_cast<void *>(&values), sizeof(int *), 8));
  OK(hipLaunchByPtr(affine));
  expectFirstValue(8);
}

TEST_F(DeviceCalls, LaunchWithAttributes) {
  // Each is an id, padding, and 64 bytes of value: a priority, and then "cooperative".
  const std::array<unsigned, 18> attributes[] = {{8, 0, 1}, {2, 0, 1}};
  struct {
    dim3 grid, workgroup;
    size_t lds;
    hipStream_t stream;
    const void *attributes;
    unsigned count;
  } description{1, 1, 0, nullptr, attributes, 2};
  OK(hipLaunchKernelExC(&description, affine, arguments));
  expectFirstValue(8);
  description.grid = 1 << 20;
  EXPECT_EQ(hipLaunchKernelExC(&description, affine, arguments), hipErrorCooperativeLaunchTooLarge);
}

TEST_F(DeviceCalls, RefuseLaunchesWithRocmsCodes) {
  const auto launch = [&](hipFunction_t function, hipStream_t stream) {
    return hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
  };
  hipStream_t stream = nullptr;
  OK(hipSetDevice(1));
  OK(hipStreamCreate(&stream));
  EXPECT_EQ(launch(affine, nullptr), hipErrorInvalidDevice);
  OK(hipSetDevice(0));
  EXPECT_EQ(launch(affine, stream), hipErrorInvalidDevice);
  OK(hipStreamDestroy(stream));
  EXPECT_EQ(launch(affine, stream), hipErrorInvalidValue);
  EXPECT_EQ(launch(nullptr, nullptr), hipErrorInvalidHandle);
  const void *function = affine;
  EXPECT_EQ(hipLaunchCooperativeKernel(function, 1, 1, arguments, 0, stream), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipLaunchCooperativeKernel(function, 1, 1, arguments, 65537, nullptr), hipErrorCooperativeLaunchTooLarge);
  EXPECT_EQ(hipModuleLaunchCooperativeKernel(affine, 1, 1, 1, 1, 1, 1, 65537, nullptr, arguments),
            hipErrorInvalidValue);
  expectFirstValue(0);
}

TEST_F(DeviceCalls, ReadBackAKernelsAttributes) {
  hipFuncAttributes attributes;
  OK(hipFuncSetAttribute(affine, hipFuncAttributeMaxDynamicSharedMemorySize, 1024));
  OK(hipFuncSetAttribute(affine, hipFuncAttributeMaxDynamicSharedMemorySize, 2048));
  OK(hipFuncSetAttribute(affine, hipFuncAttributePreferredSharedMemoryCarveout, 50));
  OK(hipFuncGetAttributes(&attributes, affine));
  EXPECT_EQ(attributes.maxDynamicSharedSizeBytes, 2048);
  EXPECT_EQ(attributes.preferredShmemCarveout, 50);
}

TEST_F(DeviceCalls, GiveAModuleItsManagedVariables) {
  hipFunction_t increment = nullptr;
  size_t size = 0;
  OK(hipModuleLoad(&module, builtPath("tests/managed_module.co").c_str()));
  OK(hipModuleGetFunction(&increment, module, "increment"));
  OK(hipModuleGetGlobal(reinterpret_cast<void **>(&values), &size, module, "total"));
  OK(hipModuleLaunchKernel(increment, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  expectFirstValue(11);
  EXPECT_EQ(size, sizeof(int));
  OK(hipModuleUnload(module));
  EXPECT_EQ(hipModuleGetFunction(&increment, module, "increment"), hipErrorNotFound);
  EXPECT_EQ(hipModuleUnload(nullptr), hipErrorInvalidHandle);
}

TEST_F(DeviceCalls, RefuseAnEventsTimeThreeTimes) {
  hipEvent_t event = nullptr;
  float milliseconds = -1;
  OK(hipEventCreate(&event));
  OK(hipModuleLaunchKernel(affine, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  OK(hipEventRecord(event));
  for (int i = 0; i < 3; ++i) EXPECT_EQ(hipEventElapsedTime(&milliseconds, event, event), hipErrorNotReady);
  OK(hipEventElapsedTime(&milliseconds, event, event));
  EXPECT_EQ(milliseconds, 0);
}

TEST_F(DeviceCalls, WaitForAndWriteValuesInABatch) {
  hipStreamBatchMemOpParams operations[2]{};
  operations[0].waitValue = {hipStreamMemOpWaitValue32, values + 1, {3}, hipStreamWaitValueEq, nullptr};
  operations[1].writeValue = {hipStreamMemOpWriteValue32, values, {9}, 0, nullptr};
  hipStream_t waiting = nullptr, writing = nullptr;
  OK(hipStreamCreate(&waiting));
  OK(hipStreamCreate(&writing));
  OK(hipStreamBatchMemOp(waiting, 2, operations, 0));
  for (int i = 0; i < 10; ++i) EXPECT_EQ(hipStreamQuery(waiting), hipErrorNotReady);
  OK(hipStreamWriteValue32(writing, values + 1, 3, 0));
  expectFirstValue(9);
}

} // namespace
} // namespace regwave::testing
