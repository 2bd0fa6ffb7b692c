// Copies and fills. Each is a box of rows, and a linear one is a box with one row.
#include "host/runtime/runtime.h"

#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace regwave;
using namespace regwave::hip;

namespace {

constexpr unsigned DeviceToDeviceNoCu = 1024;

/// One end of a copy.
struct Rows {
  char *start;
  size_t pitch, rowsPerSlice;

  Rows(const void *start, size_t pitch, size_t rowsPerSlice = 0)
      : start(static_cast<char *>(const_cast<void *>(start))), pitch(pitch), rowsPerSlice(rowsPerSlice) {}

  explicit Rows(const hipPitchedPtr &pitched, hipPos corner = {}) : Rows(pitched.ptr, pitched.pitch, pitched.ysize) {
    if (start) start = row(corner.y, corner.z) + corner.x;
  }

  char *row(size_t y, size_t z) const { return start + (z * rowsPerSlice + y) * pitch; }
};

bool isEmpty(hipExtent box) { return !box.width || !box.height || !box.depth; }
double bytesIn(hipExtent box) { return box.width * box.height * box.depth; }

/// False for the program's ordinary memory, whose bounds are unknown. Refuses a box that leaves its allocation.
bool checkIfDeviceMemory(Runtime &runtime, const Rows &rows, hipExtent box) {
  require(rows.start);
  require(box.width <= rows.pitch, hipErrorInvalidPitchValue);
  const auto address = reinterpret_cast<uint64_t>(rows.start);
  const std::optional<sim::Region> region = runtime.memory.regionAt(address);
  const size_t lastRow = llvm::SaturatingMultiplyAdd(box.depth - 1, rows.rowsPerSlice, box.height - 1);
  if (region) require(region->contains(address, llvm::SaturatingMultiplyAdd(lastRow, rows.pitch, box.width)));
  return region.has_value();
}

template <class Visit> void forEachRow(hipExtent box, Visit visit) {
  for (size_t z = 0; z < box.depth; ++z)
    for (size_t y = 0; y < box.height; ++y) visit(y, z);
}

void copy(Runtime &runtime, Rows to, Rows from, hipExtent box, hipMemcpyKind kind, hipStream_t stream) {
  if (isEmpty(box)) return;
  const unsigned direction = kind;
  require(direction <= hipMemcpyDefault || direction == DeviceToDeviceNoCu, hipErrorInvalidMemcpyDirection);
  const bool toDevice = checkIfDeviceMemory(runtime, to, box), fromDevice = checkIfDeviceMemory(runtime, from, box);
  // The real runtime goes by the pointers, and programs that name the wrong direction work on it.
  require(toDevice || fromDevice || kind == hipMemcpyHostToHost || kind == hipMemcpyDefault);
  runtime.submit(stream, [=, &runtime] {
    const bool withinDevice = toDevice && fromDevice && kind == hipMemcpyDeviceToDevice;
    runtime.note({withinDevice ? Activity::DeviceMove : Activity::HostCopy, (1 + withinDevice) * bytesIn(box)});
    forEachRow(box, [&](size_t y, size_t z) { std::memmove(to.row(y, z), from.row(y, z), box.width); });
  });
}

template <class Element> void fillRow(char *row, size_t bytes, Element value) {
  for (size_t x = 0; x < bytes; x += sizeof value) std::memcpy(row + x, &value, sizeof value);
}

template <class Element> hipError_t fill(Rows to, Element value, hipExtent box, hipStream_t stream) {
  return api([&](Runtime &runtime) {
    if (isEmpty(box)) return;
    require(checkIfDeviceMemory(runtime, to, box));
    runtime.submit(stream, [=, &runtime] {
      runtime.note({Activity::DeviceMove, bytesIn(box)});
      forEachRow(box, [&](size_t y, size_t z) { fillRow(to.row(y, z), box.width, value); });
    });
  });
}

template <class Element> hipError_t fillLinear(void *to, Element value, size_t count, hipStream_t stream) {
  const size_t size = llvm::SaturatingMultiply(count, sizeof value);
  return fill({to, size}, value, {size, 1, 1}, stream);
}

/// Unlike other copies, those of a variable must name their direction. Even hipMemcpyDefault is refused.
void requireDirection(unsigned kind, hipMemcpyKind withHost) {
  require(kind == withHost || kind == hipMemcpyDeviceToDevice || kind == DeviceToDeviceNoCu,
          hipErrorInvalidMemcpyDirection);
}

Rows partOfVariable(Runtime &runtime, const void *symbol, size_t offset, size_t size) {
  const std::span<char> bytes = runtime.variable(symbol);
  require(offset <= bytes.size() && size <= bytes.size() - offset);
  return {bytes.data() + offset, size};
}

} // namespace

hipError_t hipMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  return api(
      [&](Runtime &runtime) { copy(runtime, {to, toPitch}, {from, fromPitch}, {width, height, 1}, kind, stream); });
}

hipError_t hipMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height,
                       hipMemcpyKind kind) {
  return hipMemcpy2DAsync(to, toPitch, from, fromPitch, width, height, kind, nullptr);
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *parameters, hipStream_t stream) {
  return api([&](Runtime &runtime) {
    const hipMemcpy3DParms &box = deref(parameters);
    require(!box.srcArray && !box.dstArray); // Arrays are textures, and none can be made.
    copy(runtime, Rows(box.dstPtr, box.dstPos), Rows(box.srcPtr, box.srcPos), box.extent, box.kind, stream);
  });
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms *parameters) { return hipMemcpy3DAsync(parameters, nullptr); }

hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  return hipMemcpyAsync(to, from, size, kind, nullptr);
}

hipError_t hipMemcpyWithStream(void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpyAsync(to, from, size, kind, stream);
}

#if HIP_VERSION_MAJOR < 7
using HostSource = void *;
#else
using HostSource = const void *;
#endif

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, HostSource from, size_t size, hipStream_t stream) {
  return hipMemcpyAsync(to, from, size, hipMemcpyHostToDevice, stream);
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return hipMemcpyAsync(to, from, size, hipMemcpyDeviceToHost, stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
  return hipMemcpyAsync(to, from, size, hipMemcpyDeviceToDevice, stream);
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, HostSource from, size_t size) {
  return hipMemcpyHtoDAsync(to, from, size, nullptr);
}

hipError_t hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t size) {
  return hipMemcpyDtoHAsync(to, from, size, nullptr);
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size) {
  return hipMemcpyDtoDAsync(to, from, size, nullptr);
}

hipError_t hipMemcpyPeerAsync(void *to, int toDevice, const void *from, int fromDevice, size_t size,
                              hipStream_t stream) {
  if (toDevice != 0 || fromDevice != 0) return lastError() = hipErrorInvalidDevice;
  return hipMemcpyAsync(to, from, size, hipMemcpyDeviceToDevice, stream);
}

hipError_t hipMemcpyPeer(void *to, int toDevice, const void *from, int fromDevice, size_t size) {
  return hipMemcpyPeerAsync(to, toDevice, from, fromDevice, size, nullptr);
}

hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset, hipMemcpyKind kind,
                                  hipStream_t stream) {
  return api([&](Runtime &runtime) {
    requireDirection(kind, hipMemcpyHostToDevice);
    copy(runtime, partOfVariable(runtime, symbol, offset, size), {from, size}, {size, 1, 1}, kind, stream);
  });
}

hipError_t hipMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind,
                                    hipStream_t stream) {
  return api([&](Runtime &runtime) {
    requireDirection(kind, hipMemcpyDeviceToHost);
    copy(runtime, {to, size}, partOfVariable(runtime, symbol, offset, size), {size, 1, 1}, kind, stream);
  });
}

hipError_t hipMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset, hipMemcpyKind kind) {
  return hipMemcpyToSymbolAsync(symbol, from, size, offset, kind, nullptr);
}

hipError_t hipMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind) {
  return hipMemcpyFromSymbolAsync(to, symbol, size, offset, kind, nullptr);
}

hipError_t hipMemsetAsync(void *to, int value, size_t size, hipStream_t stream) {
  return fillLinear<uint8_t>(to, value, size, stream);
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count, hipStream_t stream) {
  return fillLinear(to, value, count, stream);
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count, hipStream_t stream) {
  return fillLinear(to, value, count, stream);
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  return fillLinear(to, value, count, stream);
}

hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) {
  return fill<uint8_t>({to, pitch}, value, {width, height, 1}, stream);
}

hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent box, hipStream_t stream) {
  return fill<uint8_t>(Rows(to), value, box, stream);
}

hipError_t hipMemset(void *to, int value, size_t size) { return hipMemsetAsync(to, value, size, nullptr); }

hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count) {
  return fillLinear(to, value, count, nullptr);
}

hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
  return fillLinear(to, value, count, nullptr);
}

hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) { return fillLinear(to, value, count, nullptr); }

hipError_t hipMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
  return hipMemset2DAsync(to, pitch, value, width, height, nullptr);
}

hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent box) { return hipMemset3DAsync(to, value, box, nullptr); }
