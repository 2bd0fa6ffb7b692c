// The many spellings of a fill.
#include "host/runtime/api/transfers.h"
#include "host/runtime/runtime.h"

#include "llvm/Support/MathExtras.h"

using namespace regwave;
using namespace regwave::hip;
using enum Asked;

namespace {

template <class Element>
hipError_t fill(Rows to, Element value, hipExtent box, Asked asked, hipStream_t stream = nullptr) {
  if (!to.rowsPerSlice) to.rowsPerSlice = box.height;
  return api([&](Runtime &runtime) {
    require(box.width % sizeof value == 0);
    submitFill(runtime, {to, box, value, sizeof value}, stream, asked);
  });
}

template <class Element>
hipError_t fillElements(void *to, Element value, size_t count, Asked asked, hipStream_t stream = nullptr) {
  const size_t size = llvm::SaturatingMultiply(count, sizeof value);
  return fill(rowsAt(to, size), value, {size, 1, 1}, asked, stream);
}

} // namespace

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

// Unlike CUDA, HIP 7 takes the width of these in bytes.
REGWAVE_EXPORT hipError_t hipMemsetD2D8(hipDeviceptr_t to, size_t pitch, unsigned char value, size_t width,
                                        size_t height) {
  return fill(rowsAt(to, pitch), value, {width, height, 1}, Sync);
}

REGWAVE_EXPORT hipError_t hipMemsetD2D8Async(hipDeviceptr_t to, size_t pitch, unsigned char value, size_t width,
                                             size_t height, hipStream_t stream) {
  return fill(rowsAt(to, pitch), value, {width, height, 1}, Async, stream);
}

REGWAVE_EXPORT hipError_t hipMemsetD2D16(hipDeviceptr_t to, size_t pitch, unsigned short value, size_t width,
                                         size_t height) {
  return fill(rowsAt(to, pitch), value, {width, height, 1}, Sync);
}

REGWAVE_EXPORT hipError_t hipMemsetD2D16Async(hipDeviceptr_t to, size_t pitch, unsigned short value, size_t width,
                                              size_t height, hipStream_t stream) {
  return fill(rowsAt(to, pitch), value, {width, height, 1}, Async, stream);
}

REGWAVE_EXPORT hipError_t hipMemsetD2D32(hipDeviceptr_t to, size_t pitch, unsigned value, size_t width, size_t height) {
  return fill(rowsAt(to, pitch), value, {width, height, 1}, Sync);
}

REGWAVE_EXPORT hipError_t hipMemsetD2D32Async(hipDeviceptr_t to, size_t pitch, unsigned value, size_t width,
                                              size_t height, hipStream_t stream) {
  return fill(rowsAt(to, pitch), value, {width, height, 1}, Async, stream);
}
