// How code arrives: registered by the compiler's constructors, or loaded by the program as a module.
#include "host/runtime/runtime.h"
#include "target/fat_binary.h"

#include <algorithm>
#include <cstring>
#include <unistd.h>

using namespace regwave;
using namespace regwave::hip;

namespace {

/// What clang puts in the .hipFatBinSegment section.
struct FatBinaryWrapper {
  static constexpr uint32_t Magic = 0x48495046; // "HIPF"

  uint32_t magic, version;
  const void *binary;
};

/// The first binary to define a name keeps it, unless it belonged to a library that has been closed.
void bindName(Runtime &runtime, std::map<const void *, DeviceName> &names, const void *address,
              const DeviceName &name) {
  auto [entry, isNew] = names.insert({address, name});
  if (!isNew && std::ranges::count(runtime.registered, entry->second.binary) == 0) entry->second = name;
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

hipModule_t loadModule(Runtime &runtime, std::string_view bytes, const std::string &origin) {
  orRefuse(runtime, hipErrorInvalidImage, [&] {
    if (findDeviceImages(bytes, origin).empty()) throw Error(Status::BadInput, origin + " holds no GPU code");
  });
  Binary binary(bytes.data(), origin);
  orRefuse(runtime, hipErrorNoBinaryForGpu, [&] {
    if (!runtime.isGpuKnown()) runtime.chosenGpu = &binary.preferredGpu();
    runtime.load(binary, currentDevice());
  });
  return runtime.binaries.add(std::move(binary));
}

} // namespace

REGWAVE_EXPORT hipModule_t __hipRegisterFatBinary(const FatBinaryWrapper *wrapper) {
  hipModule_t handle = nullptr;
  std::ignore = api([&](Runtime &runtime) {
    if (wrapper->magic != FatBinaryWrapper::Magic || wrapper->version != 1)
      throw Error(Status::BadInput, "the program registers GPU code that is not a HIP fat binary");
    handle = runtime.binaries.add(Binary(wrapper->binary, program_invocation_name));
    runtime.registered.push_back(&runtime.binaries[handle]);
  });
  return handle;
}

// Its names stay bound, because static destructors run after this and may still use them.
REGWAVE_EXPORT void __hipUnregisterFatBinary(hipModule_t handle) {
  std::ignore = api([&](Runtime &runtime) { std::erase(runtime.registered, &runtime.binaries[handle]); });
}

REGWAVE_EXPORT void __hipRegisterFunction(hipModule_t handle, const void *stub, char *, const char *name, unsigned,
                                          void *, void *, dim3 *, dim3 *, int *) {
  std::ignore =
      api([&](Runtime &runtime) { bindName(runtime, runtime.functions, stub, {&runtime.binaries[handle], name}); });
}

REGWAVE_EXPORT void __hipRegisterVar(hipModule_t handle, void *shadow, char *, const char *name, int, size_t, int,
                                     int) {
  std::ignore =
      api([&](Runtime &runtime) { bindName(runtime, runtime.variables, shadow, {&runtime.binaries[handle], name}); });
}

REGWAVE_EXPORT void __hipRegisterManagedVar(hipModule_t handle, void **pointer, const void *initialValue,
                                            const char *name, size_t size, unsigned) {
  std::ignore = api([&](Runtime &runtime) {
    // Each translation unit that shares an inline or template variable registers it.
    if (!runtime.variables.contains(*pointer)) {
      const Allocation &storage = runtime.allocations.allocate({size, sim::RegionKind::Managed, 0, 0, false, name});
      *pointer = std::memcpy(pointerTo(storage.region.address), initialValue, size);
    }
    Binary &binary = runtime.binaries[handle];
    binary.addManagedVariable(name, {static_cast<char *>(*pointer), size});
    runtime.variables.insert({*pointer, {&binary, name}});
  });
}

hipError_t hipGetSymbolAddress(void **address, const void *symbol) {
  return api([&](Runtime &runtime) { deref(address) = runtime.variable(symbol).data(); });
}

hipError_t hipGetSymbolSize(size_t *size, const void *symbol) {
  return api([&](Runtime &runtime) { deref(size) = runtime.variable(symbol).size(); });
}

hipError_t hipModuleLoad(hipModule_t *module, const char *path) {
  return api([&](Runtime &runtime) {
    require(module && path);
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

hipError_t hipModuleUnload(hipModule_t module) {
  return api([&](Runtime &runtime) {
    runtime.queues.wait(runtime.streams.allWork());
    const Binary *binary = &runtime.binaries[module];
    std::erase_if(runtime.functions, [&](const auto &entry) { return entry.second.binary == binary; });
    runtime.binaries.remove(module);
  });
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  return api([&](Runtime &runtime) {
    require(function && name);
    Binary &binary = runtime.binaries[module];
    const Kernel *kernel = runtime.load(binary, currentDevice()).code().findKernel(name);
    require(kernel, hipErrorNotFound);
    runtime.functions.insert({kernel, {&binary, name}});
    *function = reinterpret_cast<hipFunction_t>(const_cast<Kernel *>(kernel));
  });
}

REGWAVE_EXPORT hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *stub) {
  return api([&](Runtime &runtime) {
    runtime.kernel(stub, currentDevice());
    deref(function) = static_cast<hipFunction_t>(const_cast<void *>(stub));
  });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *size, hipModule_t module, const char *name) {
  return api([&](Runtime &runtime) {
    require(name);
    Binary &binary = runtime.binaries[module];
    std::optional<std::span<char>> bytes = binary.findVariable(runtime.load(binary, currentDevice()), name);
    require(bytes.has_value(), hipErrorNotFound);
    if (address) *address = bytes->data();
    if (size) *size = bytes->size();
  });
}

const char *hipKernelNameRefByPtr(const void *function, hipStream_t) {
  const char *name = nullptr;
  std::ignore = api([&](Runtime &runtime) { name = runtime.kernel(function, currentDevice()).second.name.c_str(); });
  return name;
}

const char *hipKernelNameRef(hipFunction_t function) { return hipKernelNameRefByPtr(function, nullptr); }
