// Calls the drop-in runtime in this process.
#include "tests/testing.h"

#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <numeric>
#include <thread>

namespace regwave::testing {
namespace {

#define OK(call) ASSERT_EQ(call, hipSuccess)

using Ints = std::vector<int>;

class HipRuntime : public ::testing::Test {
protected:
  static constexpr size_t Count = 256, Bytes = Count * sizeof(int);

  void SetUp() override {
    OK(hipModuleLoad(&module, builtPath("tests/module.co").c_str()));
    OK(hipModuleGetFunction(&affine, module, "affine"));
    OK(hipMalloc(&buffer, Bytes));
    std::iota(rising.begin(), rising.end(), 0);
    OK(hipMemcpy(buffer, rising.data(), Bytes, hipMemcpyHostToDevice));
    std::ignore = hipGetLastError();
  }

  Ints read(size_t first, size_t count) const {
    Ints values(count);
    EXPECT_EQ(hipMemcpy(values.data(), buffer + first, count * sizeof(int), hipMemcpyDeviceToHost), hipSuccess);
    return values;
  }

  /// values = 2 * values + 1 + bias
  hipError_t launchAffine(int *values, unsigned size, hipStream_t stream = nullptr, unsigned lds = 0) const {
    char shift = 1;
    short factor = 2;
    void *arguments[] = {&shift, static_cast<void *>(&values), &factor};
    return hipModuleLaunchKernel(affine, 1, 1, 1, size, 1, 1, lds, stream, arguments, nullptr);
  }

  hipModule_t module = nullptr;
  hipFunction_t affine = nullptr;
  int *buffer = nullptr;
  Ints rising = Ints(Count);
};

TEST_F(HipRuntime, LaysOutSeparateArguments) {
  OK(launchAffine(buffer, 3));
  EXPECT_EQ(read(0, 4), (Ints{8, 10, 12, 3}));
}

TEST_F(HipRuntime, TakesPackedArguments) {
  struct {
    char shift;
    int *values;
    short factor;
  } packed{3, buffer, 10};
  size_t size = sizeof packed;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  OK(hipModuleLaunchKernel(affine, 2, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  EXPECT_EQ(read(0, 3), (Ints{10, 20, 2}));
}

TEST_F(HipRuntime, RefusesBadLaunches) {
  EXPECT_EQ(launchAffine(buffer, 129), hipErrorLaunchFailure);
  EXPECT_EQ(launchAffine(buffer, 1025), hipErrorInvalidConfiguration);
  EXPECT_EQ(launchAffine(buffer, 0), hipErrorInvalidConfiguration);
  EXPECT_EQ(launchAffine(buffer, 1, nullptr, 65537), hipErrorInvalidValue);
  EXPECT_EQ(hipModuleLaunchKernel(affine, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr), hipErrorInvalidValue);
  EXPECT_EQ(hipLaunchKernel(buffer, 1, 1, nullptr), hipErrorInvalidDeviceFunction);
  EXPECT_EQ(read(0, Count), rising);
}

TEST_F(HipRuntime, EachModuleHasItsOwnVariables) {
  hipModule_t second = nullptr;
  OK(hipModuleLoadData(&second, readFile(builtPath("tests/module.co")).data()));
  void *bias = nullptr;
  size_t size = 0;
  OK(hipModuleGetGlobal(&bias, &size, second, "bias"));
  EXPECT_EQ(size, sizeof(int));
  OK(hipMemsetD32(bias, 1000, 1));
  OK(launchAffine(buffer, 1));
  OK(hipModuleGetFunction(&affine, second, "affine"));
  OK(launchAffine(buffer + 1, 1));
  EXPECT_EQ(read(0, 2), (Ints{8, 1003}));

  OK(hipModuleUnload(second));
  EXPECT_EQ(launchAffine(buffer, 1), hipErrorInvalidDeviceFunction);
  EXPECT_EQ(hipModuleUnload(second), hipErrorNotFound);
}

TEST_F(HipRuntime, RefusesBadModules) {
  TemporaryDirectory folder;
  writeFile(folder / "cut", readFile(builtPath("tests/module.co")).substr(0, 5000));
  hipModule_t other = nullptr;
  EXPECT_EQ(hipModuleLoad(&other, (folder / "absent").c_str()), hipErrorFileNotFound);
  EXPECT_EQ(hipModuleLoad(&other, (folder / "cut").c_str()), hipErrorInvalidImage);
  EXPECT_EQ(hipModuleLoadData(&other, "This text is long enough for any header, and is not a code object."),
            hipErrorInvalidImage);
  EXPECT_EQ(hipModuleGetFunction(&affine, module, "absent"), hipErrorNotFound);
  size_t size = 0;
  EXPECT_EQ(hipModuleGetGlobal(nullptr, &size, module, "affine"), hipErrorNotFound);
}

TEST_F(HipRuntime, CopiesAndFillsStayInsideTheirAllocation) {
  Ints host(Count + 1);
  EXPECT_EQ(hipMemcpy(buffer, host.data(), Bytes + 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(host.data(), buffer + 1, Bytes, hipMemcpyDeviceToHost), hipErrorInvalidValue);
  EXPECT_EQ(hipMemset(buffer, 0, Bytes + 1), hipErrorInvalidValue);
  EXPECT_EQ(hipMemsetD32(buffer, 0, SIZE_MAX / 4 + 2), hipErrorInvalidValue);
  EXPECT_EQ(hipMemset(host.data(), 0, 4), hipErrorInvalidValue);
  EXPECT_EQ(hipMemset2D(buffer, 512, 0, 4, 3), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy2D(buffer, 4, host.data(), 8, 8, 2, hipMemcpyHostToDevice), hipErrorInvalidPitchValue);
  EXPECT_EQ(hipMemcpy(buffer, nullptr, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  OK(hipMemcpy(nullptr, nullptr, 0, hipMemcpyHostToDevice));
  EXPECT_EQ(read(0, Count), rising);
}

TEST_F(HipRuntime, FillsWithEachWidth) {
  OK(hipMemset(buffer, 0x101, 5));
  OK(hipMemsetD16(buffer + 2, 0x1234, 2));
  OK(hipMemsetD32(buffer + 3, -2, 1));
  EXPECT_EQ(read(0, 5), (Ints{0x01010101, 1, 0x12341234, -2, 4}));
}

TEST_F(HipRuntime, CopiesBoxes) {
  Ints corner(4);
  OK(hipMemcpy2D(corner.data(), 8, buffer + 1, 64, 8, 2, hipMemcpyDeviceToHost));
  EXPECT_EQ(corner, (Ints{1, 2, 17, 18}));

  // The buffer as 8 slices of 8 rows of 4 elements.
  hipMemcpy3DParms box{};
  box.srcPtr = make_hipPitchedPtr(buffer, 16, 16, 8);
  box.srcPos = {4, 2, 3};
  box.dstPtr = make_hipPitchedPtr(corner.data(), 4, 4, 2);
  box.extent = {4, 2, 2};
  box.kind = hipMemcpyDeviceToHost;
  OK(hipMemcpy3D(&box));
  EXPECT_EQ(corner, (Ints{105, 109, 137, 141}));
}

TEST_F(HipRuntime, AllocatesAndFrees) {
  void *pointer = buffer;
  size_t pitch = 0, before = 0, after = 0;
  OK(hipMalloc(&pointer, 0));
  EXPECT_EQ(pointer, nullptr);
  EXPECT_EQ(hipMalloc(&pointer, SIZE_MAX), hipErrorOutOfMemory);
  OK(hipMemGetInfo(&before, nullptr));
  OK(hipMallocPitch(&pointer, &pitch, 300, 4));
  OK(hipMemGetInfo(&after, nullptr));
  EXPECT_EQ(pitch, 512u);
  EXPECT_EQ(before - after, 2048u);
  EXPECT_EQ(hipFree(static_cast<char *>(pointer) + 1), hipErrorInvalidValue);
  OK(hipFree(pointer));
  EXPECT_EQ(hipFree(pointer), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(pointer, rising.data(), 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  OK(hipFree(nullptr));
}

TEST_F(HipRuntime, KernelsReachRegisteredMemory) {
  OK(hipHostRegister(rising.data(), Bytes, 0));
  EXPECT_EQ(hipHostRegister(rising.data() + 1, 4, 0), hipErrorHostMemoryAlreadyRegistered);
  void *alias = nullptr;
  OK(hipHostGetDevicePointer(&alias, rising.data() + 1, 0));
  OK(launchAffine(static_cast<int *>(alias), 1));
  OK(hipDeviceSynchronize());
  EXPECT_EQ(rising[1], 10);
  EXPECT_EQ(hipFree(rising.data()), hipErrorInvalidValue);
  OK(hipHostUnregister(rising.data()));
  EXPECT_EQ(hipHostUnregister(rising.data()), hipErrorHostMemoryNotRegistered);
}

TEST_F(HipRuntime, DescribesPointers) {
  int *pinned = nullptr, *managed = nullptr;
  OK(hipHostMalloc(&pinned, 8, hipHostMallocMapped));
  OK(hipMallocManaged(&managed, 8));
  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, pinned + 1));
  EXPECT_EQ(attributes.hostPointer, pinned + 1);
  EXPECT_EQ(attributes.allocationFlags, unsigned{hipHostMallocMapped});
  OK(hipPointerGetAttributes(&attributes, managed));
  EXPECT_TRUE(attributes.isManaged);
  OK(hipPointerGetAttributes(&attributes, buffer));
  EXPECT_EQ(attributes.hostPointer, nullptr);
  EXPECT_EQ(hipPointerGetAttributes(&attributes, rising.data()), hipErrorInvalidValue);
}

TEST_F(HipRuntime, KeepsTheLastErrorOfEachThreadUntilItIsRead) {
  EXPECT_EQ(hipSetDevice(1), hipErrorInvalidDevice);
  std::thread([] { EXPECT_EQ(hipGetLastError(), hipSuccess); }).join();
  EXPECT_EQ(hipPeekAtLastError(), hipErrorInvalidDevice);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDevice);
  EXPECT_EQ(hipGetLastError(), hipSuccess);
  EXPECT_STREQ(hipGetErrorName(hipErrorMemoryAllocation), "hipErrorOutOfMemory");
  EXPECT_STREQ(hipGetErrorName(static_cast<hipError_t>(1000)), "hipErrorUnknown");
}

TEST_F(HipRuntime, TimesOnlyRecordedEvents) {
  hipEvent_t start = nullptr, stop = nullptr, untimed = nullptr;
  float milliseconds = 0;
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  OK(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
  OK(hipEventRecord(start));
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, start, stop), hipErrorInvalidHandle);
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  OK(hipEventRecord(stop));
  OK(hipEventRecord(untimed));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT_GE(milliseconds, 2);
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, start, untimed), hipErrorInvalidHandle);
  OK(hipEventDestroy(stop));
  EXPECT_EQ(hipEventSynchronize(stop), hipErrorInvalidHandle);
}

TEST_F(HipRuntime, DescribesTheDevice) {
  hipDeviceProp_t device;
  int waveSize = 0;
  OK(hipGetDeviceProperties(&device, 0));
  EXPECT_STREQ(device.gcnArchName, "gfx90a"); // The first target of the first module.
  EXPECT_EQ(device.major, 9);
  EXPECT_EQ(device.minor, 0);
  EXPECT_EQ(device.sharedMemPerBlock, 65536u);
  EXPECT_EQ(device.maxThreadsPerMultiProcessor, 2048);
  OK(hipDeviceGetAttribute(&waveSize, hipDeviceAttributeWarpSize, 0));
  EXPECT_EQ(waveSize, 64);
  EXPECT_EQ(hipGetDeviceProperties(&device, 1), hipErrorInvalidDevice);
}

// A compute unit has 32 wave slots and 64 KiB of LDS, of which the kernel takes 16.
TEST_F(HipRuntime, AnswersOccupancyQueries) {
  hipFunction_t function = nullptr;
  OK(hipModuleGetFunction(&function, module, "reverseThroughLds"));
  auto workgroups = [&](int size, size_t dynamicLds) {
    int count = -1;
    EXPECT_EQ(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&count, function, size, dynamicLds), hipSuccess);
    return count;
  };
  EXPECT_EQ(workgroups(64, 0), 4);
  EXPECT_EQ(workgroups(1024, 0), 2);
  EXPECT_EQ(workgroups(64, 32768), 1);
  EXPECT_EQ(workgroups(64, 65536), 0);

  int grid = 0, size = 0, lds = 0;
  OK(hipModuleOccupancyMaxPotentialBlockSize(&grid, &size, affine, 0, 0));
  EXPECT_EQ(size, 128);
  OK(hipFuncGetAttribute(&lds, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
  EXPECT_EQ(lds, 16384);
}

TEST_F(HipRuntime, HoldsAModulesKernelToTheStatedGrid) {
  for (const dim3 grid : {dim3(1u << 31, 1, 1), dim3(1, 65537, 1), dim3(1, 1, 65537)}) {
    void *arguments[] = {&rising[0], static_cast<void *>(&buffer), &rising[1]};
    EXPECT_EQ(hipModuleLaunchKernel(affine, grid.x, grid.y, grid.z, 1, 1, 1, 0, nullptr, arguments, nullptr),
              hipErrorInvalidValue);
  }
}

TEST_F(HipRuntime, KeepsAStreamsFlagsAndPriority) {
  int lowest = 0, highest = 0, priority = 0;
  unsigned flags = 0;
  hipStream_t stream = nullptr;
  OK(hipDeviceGetStreamPriorityRange(&lowest, &highest));
  EXPECT_LT(highest, lowest);
  OK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, highest - 5));
  OK(hipStreamGetPriority(stream, &priority));
  OK(hipStreamGetFlags(stream, &flags));
  EXPECT_EQ(priority, highest);
  EXPECT_EQ(flags, unsigned{hipStreamNonBlocking});
  EXPECT_EQ(hipStreamCreateWithFlags(&stream, 7), hipErrorInvalidValue);
  EXPECT_EQ(hipStreamDestroy(nullptr), hipErrorInvalidHandle);
  hipEvent_t event = nullptr;
  EXPECT_EQ(hipEventCreateWithFlags(&event, hipEventInterprocess), hipErrorInvalidValue);
}

TEST_F(HipRuntime, KernelsReachEveryKindOfAllocation) {
  void *stream = nullptr, *pinned = nullptr, *older = nullptr, *managed = nullptr;
  hipPitchedPtr box{};
  OK(hipMallocAsync(&stream, 4, nullptr));
  OK(hipHostAlloc(&pinned, 4, 0));
  OK(hipMallocHost(&older, 4));
  OK(hipMallocManaged(&managed, 4));
  OK(hipMalloc3D(&box, {4, 2, 2}));
  OK(hipMemPrefetchAsync(managed, 4, 0));
  EXPECT_EQ(hipMemPrefetchAsync(managed, 5, 0), hipErrorInvalidValue);
  EXPECT_EQ(hipMemPrefetchAsync(managed, 4, 1), hipErrorInvalidDevice);
  for (void *memory : {stream, pinned, older, managed, box.ptr}) {
    int result = 0;
    OK(hipMemsetAsync(memory, 1, 4, nullptr));
    OK(launchAffine(static_cast<int *>(memory), 1));
    OK(hipMemcpy(&result, memory, 4, hipMemcpyDefault));
    EXPECT_EQ(result, 0x02020202 + 8);
  }
  OK(hipFreeAsync(stream, nullptr));
  OK(hipHostFree(pinned));
  OK(hipFreeHost(older));
  EXPECT_EQ(hipFreeHost(older), hipErrorInvalidValue);
}

TEST_F(HipRuntime, HasOneDeviceWithNoPeer) {
  int count = 0, current = -1, canAccess = -1;
  size_t limit = 0;
  OK(hipGetDeviceCount(&count));
  OK(hipGetDevice(&current));
  OK(hipDeviceCanAccessPeer(&canAccess, 0, 0));
  EXPECT_EQ((Ints{count, current, canAccess}), (Ints{1, 0, 0}));
  EXPECT_EQ(hipDeviceCanAccessPeer(&canAccess, 0, 1), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceEnablePeerAccess(1, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceDisablePeerAccess(1), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceGetLimit(&limit, hipLimitPrintfFifoSize), hipErrorUnsupportedLimit);
  OK(hipFuncSetAttribute(affine, hipFuncAttributeMaxDynamicSharedMemorySize, 1024));
  EXPECT_EQ(hipFuncSetCacheConfig(buffer, hipFuncCachePreferL1), hipErrorInvalidDeviceFunction);
  EXPECT_EQ(hipDestroyExternalMemory(nullptr), hipErrorNotSupported);
}

TEST_F(HipRuntime, CompilesAtRunTime) {
  const char *header = "constexpr int Step = STEP;", *headerName = "my/step.h", *option = "-DSTEP=3", *name = nullptr;
  const char *source = "#include \"my/step.h\"\n"
                       "template <int N> __global__ void add(int *values) { values[threadIdx.x] += N * Step; }";
  hiprtcProgram program = nullptr;
  size_t size = 0;
  ASSERT_EQ(hiprtcCreateProgram(&program, source, "add.cu", 1, &header, &headerName), HIPRTC_SUCCESS);
  ASSERT_EQ(hiprtcAddNameExpression(program, "add<10>"), HIPRTC_SUCCESS);
  EXPECT_EQ(hiprtcGetLoweredName(program, "add<10>", &name), HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);

  const char *unknown = "--no-such-option";
  ASSERT_EQ(hiprtcCompileProgram(program, 1, &unknown), HIPRTC_ERROR_COMPILATION);
  ASSERT_EQ(hiprtcGetProgramLogSize(program, &size), HIPRTC_SUCCESS);
  std::string log(size, ' ');
  ASSERT_EQ(hiprtcGetProgramLog(program, log.data()), HIPRTC_SUCCESS);
  EXPECT_NE(log.find(unknown), std::string::npos) << log;

  ASSERT_EQ(hiprtcCompileProgram(program, 1, &option), HIPRTC_SUCCESS);
  ASSERT_EQ(hiprtcGetCodeSize(program, &size), HIPRTC_SUCCESS);
  std::string code(size, ' ');
  ASSERT_EQ(hiprtcGetCode(program, code.data()), HIPRTC_SUCCESS);
  ASSERT_EQ(hiprtcGetLoweredName(program, "add<10>", &name), HIPRTC_SUCCESS);
  hipFunction_t add = nullptr;
  OK(hipModuleLoadData(&module, code.data()));
  OK(hipModuleGetFunction(&add, module, name));
  EXPECT_EQ(hiprtcDestroyProgram(&program), HIPRTC_SUCCESS);
  void *arguments[] = {static_cast<void *>(&buffer)};
  OK(hipModuleLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT_EQ(read(0, 3), (Ints{30, 31, 2}));
}

} // namespace
} // namespace regwave::testing
