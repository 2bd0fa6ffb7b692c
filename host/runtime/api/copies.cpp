// The many spellings of a copy and of a fill.
#include "host/runtime/api/transfers.h"
#include "host/runtime/runtime.h"

#include "llvm/Support/MathExtras.h"

using namespace regwave;
using namespace regwave::hip;
using enum Asked;

namespace {

hipError_t copy(Rows to, Rows from, hipExtent box, hipMemcpyKind kind, Asked asked, hipStream_t stream = nullptr) {
  return api([&](Runtime &runtime) { submitCopy(runtime, {to, from, box}, kind, stream, asked); });
}

hipError_t copyBytes(void *to, const void *from, size_t size, hipMemcpyKind kind, Asked asked,
                     hipStream_t stream = nullptr) {
  return copy(rowsAt(to, size), rowsAt(from, size), {size, 1, 1}, kind, asked, stream);
}

hipError_t copyBox(const hipMemcpy3DParms *box, Asked asked, hipStream_t stream = nullptr) {
  // Arrays are textures, and none can be made.
  if (!box || box->srcArray || box->dstArray) return lastError() = hipErrorInvalidValue;
  return copy(rowsAt(box->dstPtr, box->dstPos), rowsAt(box->srcPtr, box->srcPos), box->extent, box->kind, asked,
              stream);
}

hipError_t copyBetweenDevices(void *to, int toDevice, const void *from, int fromDevice, size_t size, Asked asked,
                              hipStream_t stream = nullptr) {
  return api([&](Runtime &runtime) {
    runtime.device(toDevice), runtime.device(fromDevice);
    submitCopy(runtime, {rowsAt(to, size), rowsAt(from, size), {size, 1, 1}}, hipMemcpyDeviceToDevice, stream, asked);
  });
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

template <class Element>
hipError_t fill(Rows to, Element value, hipExtent box, Asked asked, hipStream_t stream = nullptr) {
  return api([&](Runtime &runtime) { submitFill(runtime, {to, box, value, sizeof value}, stream, asked); });
}

template <class Element>
hipError_t fillElements(void *to, Element value, size_t count, Asked asked, hipStream_t stream = nullptr) {
  const size_t size = llvm::SaturatingMultiply(count, sizeof value);
  return fill(rowsAt(to, size), value, {size, 1, 1}, asked, stream);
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

hipError_t hipMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height,
                       hipMemcpyKind kind) {
  return copy(rowsAt(to, toPitch), rowsAt(from, fromPitch), {width, height, 1}, kind, Sync);
}

hipError_t hipMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  return copy(rowsAt(to, toPitch), rowsAt(from, fromPitch), {width, height, 1}, kind, Async, stream);
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms *box) { return copyBox(box, Sync); }
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *box, hipStream_t stream) { return copyBox(box, Async, stream); }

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

hipError_t hipMemcpyPeer(void *to, int toDevice, const void *from, int fromDevice, size_t size) {
  return copyBetweenDevices(to, toDevice, from, fromDevice, size, Sync);
}

hipError_t hipMemcpyPeerAsync(void *to, int toDevice, const void *from, int fromDevice, size_t size,
                              hipStream_t stream) {
  return copyBetweenDevices(to, toDevice, from, fromDevice, size, Async, stream);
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

hipError_t hipMemset(void *to, int value, size_t size) { return fillElements<uint8_t>(to, value, size, Sync); }

hipError_t hipMemsetAsync(void *to, int value, size_t size, hipStream_t stream) {
  return fillElements<uint8_t>(to, value, size, Async, stream);
}

hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count) {
  return fillElements(to, value, count, Sync);
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count, hipStream_t stream) {
  return fillElements(to, value, count, Async, stream);
}

hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
  return fillElements(to, value, count, Sync);
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count, hipStream_t stream) {
  return fillElements(to, value, count, Async, stream);
}

hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
  return fillElements<uint32_t>(to, value, count, Sync);
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  return fillElements<uint32_t>(to, value, count, Async, stream);
}

hipError_t hipMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
  return fill<uint8_t>(rowsAt(to, pitch), value, {width, height, 1}, Sync);
}

hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) {
  return fill<uint8_t>(rowsAt(to, pitch), value, {width, height, 1}, Async, stream);
}

hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent box) {
  return fill<uint8_t>(rowsAt(to), value, box, Sync);
}

hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent box, hipStream_t stream) {
  return fill<uint8_t>(rowsAt(to), value, box, Async, stream);
}
