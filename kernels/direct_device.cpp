#include "kernels/direct_device.h"

#include "kernels/check.h"
#include "support/error.h"
#include "target/fat_binary.h"

#include <cstring>

namespace regwave::suite {
namespace {

constexpr int OutputPattern = 0xcd;

DirectDevice *current = nullptr;

const Kernel &kernelNamed(const CodeObject &code, const std::string &name) {
  if (const Kernel *kernel = code.findKernel(name)) return *kernel;
  throw Error(Status::BadInput, "the code object has no kernel " + name);
}

} // namespace

DirectDevice::DirectDevice(const Path &codeObject, const std::string &kernelName)
    : module(memory, readCodeObject(findDeviceImages(readFile(codeObject), codeObject).at(0).bytes, codeObject)),
      kernel(kernelNamed(module.code(), kernelName)) {
  current = this;
}

DirectDevice::~DirectDevice() { current = nullptr; }

void DirectDevice::check() {
  for (const Registration *registration : registrations())
    if (registration->kernel.name == kernel.name) registration->check(device);
}

void copyFromDevice(void *to, const void *from, size_t bytes) { std::memcpy(to, from, bytes); }

Device::Device(const std::string &, const std::string &) {}

Device::~Device() {
  for (void *allocation : allocations)
    if (current) current->memory.release(allocation);
}

void *Device::allocate(const void *contents, size_t bytes) {
  void *start = allocations.emplace_back(current->memory.allocate(bytes));
  return contents ? std::memcpy(start, contents, bytes) : std::memset(start, OutputPattern, bytes);
}

void Device::launchWith(Dimensions grid, Dimensions workgroup, void **values) {
  std::string arguments(current->kernel.argumentBytes, 0);
  for (const KernelArgument &argument : current->kernel.arguments)
    if (!argument.isHidden()) std::memcpy(&arguments[argument.offset], *values++, argument.size);
  current->run(
      {current->module, current->kernel, {grid.x, grid.y, grid.z}, {workgroup.x, workgroup.y, workgroup.z}, arguments});
}

} // namespace regwave::suite
