// Code that the program loads while it runs.
#include "host/runtime/api/modules.h"

#include "host/runtime/runtime.h"
#include "target/fat_binary.h"

#include <cstring>
#include <unistd.h>

using namespace regwave;
using namespace regwave::hip;

namespace {

/// What a module has beside its Binary, which has the same handle.
struct Module {
  unsigned device;
  std::map<std::string, hipFunction_t> functions{};
  std::vector<uint64_t> managedStorage{};
};

/// Keeps the handles of functions apart from the addresses of host stubs, which share their table.
constexpr uint64_t AboveHostAddresses = uint64_t{1} << 62;

[[clang::no_destroy]] std::map<hipModule_t, Module> modules;
[[clang::no_destroy]] std::map<const void *, unsigned> devicesOfKernels;

Module &moduleOf(hipModule_t handle) {
  require(handle, hipErrorInvalidHandle);
  const auto found = modules.find(handle);
  require(found != modules.end(), hipErrorNotFound);
  return found->second;
}

const sim::Module &imageOf(Runtime &runtime, hipModule_t handle) {
  const unsigned device = moduleOf(handle).device;
  return runtime.load(runtime.binaries[handle], device);
}

/// A program may try several modules in turn, so one that does not load is no reason to end it.
template <class Step> auto orRefuse(Runtime &runtime, hipError_t code, Step step) {
  try {
    return step();
  } catch (const Error &error) {
    runtime.reports.fail(error.status, error.what());
    throw Refusal{code};
  }
}

/// For a `__managed__` variable x, the compiler emits a pointer x, and the first value in x.managed.
void allocateManagedVariables(Runtime &runtime, hipModule_t handle) {
  const sim::Module &image = imageOf(runtime, handle);
  for (const CodeObject::Symbol &symbol : image.code().symbols) {
    if (!symbol.name.ends_with(".managed") || symbol.size == 0) continue;
    const std::string name = symbol.name.substr(0, symbol.name.rfind('.'));
    const CodeObject::Symbol *pointer = image.code().findSymbol(name);
    // Both tables of symbols list it.
    if (!pointer || pointer->size != sizeof(uint64_t) || &symbol != image.code().findSymbol(symbol.name)) continue;
    const uint64_t address =
        runtime.allocations.allocate({.size = symbol.size, .kind = sim::RegionKind::Managed, .variable = name.c_str()})
            .region.address;
    moduleOf(handle).managedStorage.push_back(address);
    std::memcpy(pointerTo(address), pointerTo(image.base() + symbol.address), symbol.size);
    std::memcpy(pointerTo(image.base() + pointer->address), &address, sizeof address);
    runtime.binaries[handle].addManagedVariable(name, {static_cast<char *>(pointerTo(address)), symbol.size});
  }
}

hipModule_t loadModule(Runtime &runtime, std::string_view bytes, const std::string &origin) {
  orRefuse(runtime, hipErrorInvalidImage, [&] {
    if (findDeviceImages(bytes, origin).empty()) throw Error(Status::BadInput, origin + " holds no GPU code");
  });
  Binary binary(bytes.data(), origin);
  orRefuse(runtime, hipErrorNoBinaryForGpu, [&] {
    if (!runtime.isGpuKnown()) runtime.chosenGpu = &binary.preferredGpu();
    runtime.load(binary, currentDevice());
  });
  const hipModule_t handle = runtime.binaries.add(std::move(binary));
  modules.insert({handle, {currentDevice()}});
  allocateManagedVariables(runtime, handle);
  return handle;
}

} // namespace

std::optional<unsigned> hip::deviceOfModuleKernel(const void *function) {
  const auto found = devicesOfKernels.find(function);
  return found == devicesOfKernels.end() ? std::nullopt : std::optional(found->second);
}

hipError_t hipModuleLoad(hipModule_t *module, const char *path) {
  return api([&](Runtime &runtime) {
    require(module && path && *path);
    require(access(path, F_OK) == 0, hipErrorFileNotFound);
    *module = loadModule(runtime, orRefuse(runtime, hipErrorFileNotFound, [&] { return readFile(path); }), path);
  });
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  return api([&](Runtime &runtime) {
    require(module && image);
    const std::string_view bytes = orRefuse(runtime, hipErrorInvalidImage, [&] { return deviceBinaryAt(image); });
    *module = loadModule(runtime, bytes, "the image given to hipModuleLoadData");
  });
}

// The options steer a compiler, and the image is already machine code.
hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned, hipJitOption *, void **) {
  return hipModuleLoadData(module, image);
}

REGWAVE_EXPORT hipError_t hipModuleLoadFatBinary(hipModule_t *module, const void *bundle) {
  return hipModuleLoadData(module, bundle);
}

hipError_t hipModuleUnload(hipModule_t handle) {
  return api([&](Runtime &runtime) {
    runtime.queues.wait(runtime.streams.workOfDevice(moduleOf(handle).device));
    const Module &module = moduleOf(handle);
    for (const auto &[_, function] : module.functions)
      runtime.functions.erase(function), devicesOfKernels.erase(function);
    for (const uint64_t address : module.managedStorage) runtime.allocations.release(address);
    runtime.binaries.remove(handle);
    modules.erase(handle);
  });
}

hipError_t hipModuleGetFunction(hipFunction_t *result, hipModule_t handle, const char *name) {
  return api([&](Runtime &runtime) {
    require(result && name && *name);
    require(imageOf(runtime, handle).code().findKernel(name), hipErrorNotFound);
    Module &module = moduleOf(handle);
    hipFunction_t &function = module.functions[name];
    if (!function) {
      function = reinterpret_cast<hipFunction_t>(newHandle() | AboveHostAddresses);
      runtime.functions.insert({function, {&runtime.binaries[handle], name}});
      devicesOfKernels[function] = module.device;
    }
    *result = function;
  });
}

REGWAVE_EXPORT hipError_t hipModuleGetFunctionCount(unsigned *count, hipModule_t handle) {
  return query(count, 0, [&](Runtime &runtime) { return imageOf(runtime, handle).code().kernels.size(); });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *size, hipModule_t handle, const char *name) {
  return api([&](Runtime &runtime) {
    require((address || size) && name && *name);
    const sim::Module &image = imageOf(runtime, handle);
    const std::optional<std::span<char>> bytes = runtime.binaries[handle].findVariable(image, name);
    require(bytes.has_value(), hipErrorNotFound);
    if (address) *address = bytes->data();
    if (size) *size = bytes->size();
  });
}
