// The many spellings of a linear copy.
#include "host/runtime/api/transfers.h"
#include "host/runtime/runtime.h"

using namespace regwave;
using namespace regwave::hip;
using enum Asked;

namespace {

Copy linear(void *to, const void *from, size_t size) { return {rowsAt(to, size), rowsAt(from, size), {size, 1, 1}}; }

hipError_t copyBytes(void *to, const void *from, size_t size, hipMemcpyKind kind, Asked asked,
                     hipStream_t stream = nullptr) {
  return api([&](Runtime &runtime) { submitCopy(runtime, linear(to, from, size), kind, stream, asked); });
}

hipError_t copyToVariable(const void *symbol, const void *from, size_t size, size_t offset, hipMemcpyKind kind,
                          Asked asked, hipStream_t stream = nullptr) {
  return api([&](Runtime &runtime) {
    const Rows to = partOfVariable(runtime, symbol, offset, size, kind, hipMemcpyHostToDevice);
    submitCopy(runtime, {to, rowsAt(from, size), {size, 1, 1}}, kind, stream, asked);
  });
}

hipError_t copyFromVariable(void *to, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind, Asked asked,
                            hipStream_t stream = nullptr) {
  return api([&](Runtime &runtime) {
    const Rows from = partOfVariable(runtime, symbol, offset, size, kind, hipMemcpyDeviceToHost);
    submitCopy(runtime, {rowsAt(to, size), from, {size, 1, 1}}, kind, stream, asked);
  });
}

} // namespace

hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  return copyBytes(to, from, size, kind, Sync);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  return copyBytes(to, from, size, kind, Async, stream);
}

hipError_t hipMemcpyWithStream(void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  return copyBytes(to, from, size, kind, Sync, stream);
}

#if HIP_VERSION_MAJOR < 7
using HostSource = void *;
#else
using HostSource = const void *;
#endif

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, HostSource from, size_t size) {
  return copyBytes(to, from, size, hipMemcpyHostToDevice, Sync);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, HostSource from, size_t size, hipStream_t stream) {
  return copyBytes(to, from, size, hipMemcpyHostToDevice, Async, stream);
}

hipError_t hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t size) {
  return copyBytes(to, from, size, hipMemcpyDeviceToHost, Sync);
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return copyBytes(to, from, size, hipMemcpyDeviceToHost, Async, stream);
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size) {
  return copyBytes(to, from, size, hipMemcpyDeviceToDevice, Sync);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return copyBytes(to, from, size, hipMemcpyDeviceToDevice, Async, stream);
}

hipError_t hipMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset, hipMemcpyKind kind) {
  return copyToVariable(symbol, from, size, offset, kind, Sync);
}

hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset, hipMemcpyKind kind,
                                  hipStream_t stream) {
  return copyToVariable(symbol, from, size, offset, kind, Async, stream);
}

hipError_t hipMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind) {
  return copyFromVariable(to, symbol, size, offset, kind, Sync);
}

hipError_t hipMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind,
                                    hipStream_t stream) {
  return copyFromVariable(to, symbol, size, offset, kind, Async, stream);
}

/// It does not wait. The null streams of both the current device and the destination's come after it.
hipError_t hipMemcpyPeer(void *to, int toDevice, const void *from, int fromDevice, size_t size) {
  return api([&](Runtime &runtime) {
    runtime.device(toDevice), runtime.device(fromDevice);
    const TaskRef task = submitCopy(runtime, linear(to, from, size), hipMemcpyDeviceToDevice, nullptr, Async);
    if (const Allocation *target = runtime.allocations.holding(addressOf(to)); task && target)
      runtime.streams.submit(runtime.streams.nullStream(target->device), Marker{}, {task});
  });
}

hipError_t hipMemcpyPeerAsync(void *to, int toDevice, const void *from, int fromDevice, size_t size,
                              hipStream_t stream) {
  return api([&](Runtime &runtime) {
    runtime.device(toDevice), runtime.device(fromDevice);
    submitCopy(runtime, linear(to, from, size), hipMemcpyDeviceToDevice, stream, Async);
  });
}

/// HIP 7.1 has no support for the attributes either.
REGWAVE_EXPORT hipError_t hipMemcpyBatchAsync(void **to, void **from, size_t *sizes, size_t count,
                                              struct hipMemcpyAttributes *, size_t *, size_t attributeCount,
                                              size_t *failedAt, hipStream_t stream) {
  return api([&](Runtime &runtime) {
    streamOr(runtime, stream, hipErrorInvalidHandle);
    require(to && from && sizes && count && failedAt);
    require(!attributeCount, hipErrorNotSupported);
    for (size_t i = 0; i < count; ++i) {
      *failedAt = i;
      require(sizes[i]);
      submitCopy(runtime, linear(to[i], from[i], sizes[i]), hipMemcpyDefault, stream, Async);
    }
    *failedAt = SIZE_MAX;
  });
}
