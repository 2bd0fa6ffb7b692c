// The structures that describe a 2-D or 3-D copy, and the calls that take them.
#include "host/runtime/api/transfers.h"
#include "host/runtime/checks/transfer_bounds.h"
#include "host/runtime/runtime.h"

#include "llvm/Support/MathExtras.h"

#include <climits>
#include <cstring>

using namespace regwave;
using namespace regwave::hip;
using enum Asked;

namespace {

/// HIP_MEMCPY3D, whose numbers were `unsigned` before HIP 6.
template <class Number> struct DriverCopy {
  struct End {
    Number x, y, z, level;
    unsigned type;
    const void *host, *device, *array;
    Number pitch, height;
  };

  End from, to;
  Number width, height, depth;
};

/// hipMemcpy3DPeerParms, of HIP 7.
struct PeerCopy {
  struct End {
    hipArray_t array;
    hipPos corner;
    hipPitchedPtr pitched;
    int device;
  };

  End from, to;
  hipExtent box;
};

enum class Named : uint8_t { Host, Device, Either };

/// Refuses arrays, of which none can be made. HIP 6 renumbered the types.
Named namedBy(unsigned memoryType) {
  const auto [host, device, unified] = hipMajor() < 6 ? std::array{0u, 1u, 3u} : std::array{1u, 2u, 11u};
  require(memoryType == host || memoryType == device || memoryType == unified);
  return memoryType == host ? Named::Host : memoryType == device ? Named::Device : Named::Either;
}

hipMemcpyKind kindOf(Named from, Named to) {
  if (from == Named::Either || to == Named::Either) return hipMemcpyDefault;
  if (from == Named::Host) return to == Named::Host ? hipMemcpyHostToHost : hipMemcpyHostToDevice;
  return to == Named::Host ? hipMemcpyDeviceToHost : hipMemcpyDeviceToDevice;
}

template <class Number> hipMemcpy3DParms translate(const DriverCopy<Number> &copy) {
  hipMemcpy3DParms parameters{};
  parameters.extent = {copy.width, copy.height, copy.depth};
  if (isEmpty(parameters.extent)) return parameters;
  auto pitched = [&](const DriverCopy<Number>::End &end) -> hipPitchedPtr {
    const void *start = namedBy(end.type) == Named::Host ? end.host : end.device;
    return {const_cast<void *>(start), end.pitch ? end.pitch : size_t{end.x} + copy.width, copy.width, end.height};
  };
  parameters.srcPtr = pitched(copy.from), parameters.srcPos = {copy.from.x, copy.from.y, copy.from.z};
  parameters.dstPtr = pitched(copy.to), parameters.dstPos = {copy.to.x, copy.to.y, copy.to.z};
  parameters.kind = kindOf(namedBy(copy.from.type), namedBy(copy.to.type));
  return parameters;
}

template <class Layout> Layout readAs(const void *given) {
  require(given);
  Layout value;
  std::memcpy(&value, given, sizeof value);
  return value;
}

Rows rowsOf(Runtime &runtime, hipPitchedPtr pitched, hipPos corner, hipExtent box) {
  if (!pitched.ysize) pitched.ysize = box.height;
  require(box.width <= pitched.pitch && box.height <= pitched.ysize);
  // The corner alone may be far enough to lie in another allocation.
  const hipExtent withCorner{llvm::SaturatingAdd(corner.x, box.width), llvm::SaturatingAdd(corner.y, box.height),
                             llvm::SaturatingAdd(corner.z, box.depth)};
  requireRegion(runtime, Copy{}, addressOf(pitched.ptr), rowsAt(pitched).reach(withCorner));
  return rowsAt(pitched, corner);
}

void submit(Runtime &runtime, const hipMemcpy3DParms &parameters, Asked asked, hipStream_t stream) {
  submitBox(runtime, copyOf(runtime, parameters), parameters.kind, stream, asked);
}

/// Unlike the driver's forms, this one is checked even if it is empty.
void submitChecked(Runtime &runtime, const hipMemcpy3DParms &parameters, Asked asked, hipStream_t stream) {
  validate(parameters);
  submit(runtime, parameters, asked, stream);
}

hipError_t copyRows(Rows to, Rows from, hipExtent box, hipMemcpyKind kind, Asked asked, hipStream_t stream = nullptr) {
  return api([&](Runtime &runtime) {
    validate(kind);
    streamOr(runtime, stream, hipErrorInvalidValue);
    submitBox(runtime, {to, from, box}, kind, stream, asked);
  });
}

hipError_t copyAsDriver(const auto *copy, Asked asked, hipStream_t stream = nullptr) {
  return api([&](Runtime &runtime) { submit(runtime, parametersOf(copy), asked, stream); });
}

hipError_t copyBetweenDevices(const void *given, Asked asked, hipStream_t stream = nullptr) {
  return api([&](Runtime &runtime) {
    const auto [from, to, box] = readAs<PeerCopy>(given);
    runtime.device(from.device), runtime.device(to.device);
    submitChecked(
        runtime, {from.array, from.corner, from.pitched, to.array, to.corner, to.pitched, box, hipMemcpyDeviceToDevice},
        asked, stream);
  });
}

} // namespace

Rows hip::rowsAt(const hipPitchedPtr &pitched, hipPos corner) {
  Rows rows{addressOf(pitched.ptr), pitched.pitch, pitched.ysize};
  if (rows.start) rows.start = rows.row(corner.y, corner.z) + corner.x;
  return rows;
}

hipMemcpy3DParms hip::parametersOf(const HIP_MEMCPY3D *copy) {
  return hipMajor() < 6 ? translate(readAs<DriverCopy<unsigned>>(copy)) : translate(readAs<DriverCopy<size_t>>(copy));
}

hipMemcpy3DParms hip::parametersOf(const hip_Memcpy2D *given) {
  const hip_Memcpy2D &copy = deref(given);
  return translate<size_t>(
      {{copy.srcXInBytes, copy.srcY, 0, 0, copy.srcMemoryType, copy.srcHost, copy.srcDevice, nullptr, copy.srcPitch, 0},
       {copy.dstXInBytes, copy.dstY, 0, 0, copy.dstMemoryType, copy.dstHost, copy.dstDevice, nullptr, copy.dstPitch, 0},
       copy.WidthInBytes,
       copy.Height,
       1});
}

size_t hip::driverCopyBytes() { return hipMajor() < 6 ? sizeof(DriverCopy<unsigned>) : sizeof(DriverCopy<size_t>); }

void hip::validate(const hipMemcpy3DParms &parameters) {
  require(parameters.srcPtr.ptr && parameters.dstPtr.ptr);
  for (const auto &[pitched, corner] :
       {std::pair(parameters.srcPtr, parameters.srcPos), std::pair(parameters.dstPtr, parameters.dstPos)}) {
    require(pitched.xsize <= pitched.pitch, hipErrorInvalidPitchValue);
    require(pitched.pitch < INT_MAX && llvm::SaturatingAdd(corner.x, parameters.extent.width) <= pitched.pitch);
  }
  validate(parameters.kind);
}

Copy hip::copyOf(Runtime &runtime, const hipMemcpy3DParms &parameters) {
  require(!parameters.srcArray && !parameters.dstArray);
  const hipExtent box = parameters.extent;
  if (isEmpty(box)) return {{}, {}, box};
  return {rowsOf(runtime, parameters.dstPtr, parameters.dstPos, box),
          rowsOf(runtime, parameters.srcPtr, parameters.srcPos, box), box};
}

hipError_t hipMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height,
                       hipMemcpyKind kind) {
  return copyRows(rowsAt(to, toPitch), rowsAt(from, fromPitch), {width, height, 1}, kind, Sync);
}

hipError_t hipMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  return copyRows(rowsAt(to, toPitch), rowsAt(from, fromPitch), {width, height, 1}, kind, Async, stream);
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy) {
  return api([&](Runtime &runtime) { submitChecked(runtime, deref(copy), Sync, nullptr); });
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t stream) {
  return api([&](Runtime &runtime) { submitChecked(runtime, deref(copy), Async, stream); });
}

hipError_t hipMemcpyParam2D(const hip_Memcpy2D *copy) { return copyAsDriver(copy, Sync); }
hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D *copy) { return copyAsDriver(copy, Sync); }
hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D *copy) { return copyAsDriver(copy, Sync); }

hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D *copy, hipStream_t stream) {
  return copyAsDriver(copy, Async, stream);
}

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, hipStream_t stream) {
  return copyAsDriver(copy, Async, stream);
}

REGWAVE_EXPORT hipError_t hipMemcpy3DPeer(struct hipMemcpy3DPeerParms *copy) { return copyBetweenDevices(copy, Sync); }

REGWAVE_EXPORT hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms *copy, hipStream_t stream) {
  return copyBetweenDevices(copy, Async, stream);
}
