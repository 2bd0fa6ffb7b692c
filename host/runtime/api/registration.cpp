// The kernels and variables of the program itself, which the compiler's constructors register.
#include "host/runtime/lock.h"
#include "host/runtime/runtime.h"

#include <algorithm>
#include <cstring>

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

/// Unlike api(), this does not yet settle which devices the program sees, and has no caller to give an error to.
void beneathApi(llvm::function_ref<void(Runtime &)> body) {
  const Entry entry;
  orEndProgram([&] {
    try {
      body(runtime());
    } catch (const Refusal &refusal) {
      throw Error(Status::BadInput,
                  std::string("cannot register the program's GPU code: ") + hipGetErrorName(refusal.code));
    }
  });
}

} // namespace

REGWAVE_EXPORT hipModule_t __hipRegisterFatBinary(const FatBinaryWrapper *wrapper) {
  hipModule_t handle = nullptr;
  beneathApi([&](Runtime &runtime) {
    if (wrapper->magic != FatBinaryWrapper::Magic || wrapper->version != 1)
      throw Error(Status::BadInput, "the program registers GPU code that is not a HIP fat binary");
    handle = runtime.binaries.add(Binary(wrapper->binary, program_invocation_name));
    runtime.registered.push_back(&runtime.binaries[handle]);
  });
  return handle;
}

// Its names stay bound, because static destructors run after this and may still use them.
REGWAVE_EXPORT void __hipUnregisterFatBinary(hipModule_t handle) {
  beneathApi([&](Runtime &runtime) { std::erase(runtime.registered, &runtime.binaries[handle]); });
}

REGWAVE_EXPORT void __hipRegisterFunction(hipModule_t handle, const void *stub, char *, const char *name, unsigned,
                                          void *, void *, dim3 *, dim3 *, int *) {
  beneathApi([&](Runtime &runtime) { bindName(runtime, runtime.functions, stub, {&runtime.binaries[handle], name}); });
}

REGWAVE_EXPORT void __hipRegisterVar(hipModule_t handle, void *shadow, char *, const char *name, int, size_t, int,
                                     int) {
  beneathApi(
      [&](Runtime &runtime) { bindName(runtime, runtime.variables, shadow, {&runtime.binaries[handle], name}); });
}

REGWAVE_EXPORT void __hipRegisterManagedVar(hipModule_t handle, void **pointer, const void *initialValue,
                                            const char *name, size_t size, unsigned) {
  beneathApi([&](Runtime &runtime) {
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
  return api([&](Runtime &runtime) {
    require(address);
    *address = runtime.variable(symbol).data();
  });
}

hipError_t hipGetSymbolSize(size_t *size, const void *symbol) {
  return api([&](Runtime &runtime) {
    require(size);
    *size = runtime.variable(symbol).size();
  });
}

REGWAVE_EXPORT hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *stub) {
  return api([&](Runtime &runtime) {
    runtime.kernel(stub, currentDevice());
    require(function, hipErrorInvalidDeviceFunction);
    *function = static_cast<hipFunction_t>(const_cast<void *>(stub));
  });
}

// Tracers call these between other calls, so they leave the last error alone.
const char *hipKernelNameRefByPtr(const void *function, hipStream_t) {
  const char *name = nullptr;
  beneathApi([&](Runtime &runtime) {
    if (const auto found = runtime.functions.find(function); found != runtime.functions.end())
      name = found->second.name.c_str();
  });
  return name;
}

const char *hipKernelNameRef(hipFunction_t function) { return hipKernelNameRefByPtr(function, nullptr); }
