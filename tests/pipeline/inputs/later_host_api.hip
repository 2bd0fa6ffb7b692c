// Host code as it is written for ROCm 6. The sizes and numbers are those of HIP 6.3's headers.
#include "checks.h"

#include <cstddef>

static_assert(sizeof(hipGraphNodeParams) == 256 && offsetof(hipGraphNodeParams, alloc.dptr) == 128);
static_assert(offsetof(hipKernelNodeParams, blockDim) == 0 && offsetof(hipLaunchParams, gridDim) == 8);
static_assert(sizeof(hipMemPoolProps) == 88 && offsetof(hipMemPoolProps, maxSize) == 24);
static_assert(sizeof(hipStreamBatchMemOpParams) == 48 && sizeof(hipGraphEdgeData) == 8);
static_assert(hipMemcpyKind{hipMemcpyDeviceToDeviceNoCU} == 1024 && hipError_t{hipErrorInvalidTexture} == 912);
static_assert(hipDeviceAttributeHostRegisterSupported == 90 && hipDeviceAttributeWallClockRate == 10017);

#if HIP_VERSION_MAJOR == 5
// What the library of 5.2 knows stays where it was.
static_assert(hipMemoryTypeDevice == 1 && hipGraphNodeTypeMemcpyToSymbol == 11 && hipErrorUnknown == 999);
static_assert(sizeof(hipMemAllocationProp) == 32 && offsetof(hipMemAllocationProp, type) == 16);
static_assert(offsetof(hipMemAllocationProp, allocFlags.usage) == 20 && sizeof(hipPointerAttribute_t) == 32);
#endif

__global__ void __launch_bounds__(512) kernel() {}

hipMemoryType typeOf(const void *pointer) {
  hipPointerAttribute_t attributes{};
  (void)hipPointerGetAttributes(&attributes, pointer);
  return attributes.type;
}

int main() {
  int *device, *pinned, *managed, calls = 0;
  CHECK(hipMalloc(&device, 4) == hipSuccess && typeOf(device) == hipMemoryTypeDevice);
  CHECK(hipHostMalloc(&pinned, 4) == hipSuccess && typeOf(pinned) == hipMemoryTypeHost);
  CHECK(hipMallocManaged(&managed, 4) == hipSuccess && typeOf(managed) == hipMemoryTypeManaged);
  CHECK(typeOf(&calls) == hipMemoryTypeUnregistered);

  CHECK(hipMemsetAsync(device, 0, 4) == hipSuccess);
  CHECK(hipLaunchHostFunc(nullptr, [](void *count) { ++*static_cast<int *>(count); }, &calls) == hipSuccess);
  CHECK(hipDeviceSynchronize() == hipSuccess && calls == 1);

  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t executable;
  hipGraphNode_t culprit;
  hipGraphExecUpdateResult result;
  CHECK(hipStreamCreate(&stream) == hipSuccess);
  CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed) == hipSuccess);
  kernel<<<1, 64, 0, stream>>>();
  CHECK(hipStreamEndCapture(stream, &graph) == hipSuccess);
  CHECK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0) == hipSuccess);
  CHECK(hipGraphExecUpdate(executable, graph, &culprit, &result) == hipSuccess && result == hipGraphExecUpdateSuccess);

  size_t stack = 0;
  CHECK(hipDeviceSetLimit(hipLimitStackSize, 32768) == hipSuccess);
  CHECK(hipDeviceGetLimit(&stack, hipLimitStackSize) == hipSuccess && stack == 32768);

  // A block of more than 128 takes all of the LDS, and so is alone with at most 512 threads.
  int grid = 0, block = 0;
  const auto sharedBytes = [](int size) { return size > 128 ? 65536 : 0; };
  CHECK(hipOccupancyMaxPotentialBlockSizeVariableSMem(&grid, &block, kernel, sharedBytes) == hipSuccess);
  CHECK(block == 128);
  return report();
}
