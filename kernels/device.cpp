#include "kernels/device.h"

#include "support/error.h"

#include <hip/hip_runtime_api.h>

#include <tuple>

namespace regwave::suite {
namespace {

void must(hipError_t error, const std::string &action) {
  if (error != hipSuccess) throw Error(Status::BadInput, "cannot " + action + ": " + hipGetErrorName(error));
}

} // namespace

void copyFromDevice(void *to, const void *from, size_t bytes) {
  must(hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost), "read a buffer");
}

Device::Device(const std::string &codeObject, const std::string &kernel) {
  must(hipModuleLoad(&module, codeObject.c_str()), "load " + codeObject);
  must(hipModuleGetFunction(&function, module, kernel.c_str()), "find the kernel " + kernel);
}

Device::~Device() {
  for (void *allocation : allocations) std::ignore = hipFree(allocation);
  std::ignore = hipModuleUnload(module);
}

void *Device::allocate(const void *contents, size_t bytes) {
  constexpr int Pattern = 0xcd;
  void *&start = allocations.emplace_back();
  must(hipMalloc(&start, bytes), "allocate a buffer");
  must(contents ? hipMemcpy(start, contents, bytes, hipMemcpyHostToDevice) : hipMemset(start, Pattern, bytes),
       "fill a buffer");
  return start;
}

void Device::launchWith(Dimensions grid, Dimensions workgroup, void **values) {
  must(hipModuleLaunchKernel(function, grid.x, grid.y, grid.z, workgroup.x, workgroup.y, workgroup.z, 0, nullptr,
                             values, nullptr),
       "launch the kernel");
  must(hipDeviceSynchronize(), "finish the kernel");
}

} // namespace regwave::suite
