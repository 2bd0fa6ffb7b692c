#include "host/runtime/api/transfers.h"

#include "host/runtime/checks/transfer_bounds.h"
#include "host/runtime/graph/capture.h"
#include "host/runtime/runtime.h"

namespace regwave::hip {
namespace {

constexpr unsigned DeviceToDeviceNoCu = 1024;
/// ROCm copies this much ordinary memory aside and returns. For more, it waits for the copy.
constexpr size_t StagingBytes = 1 << 20;

sim::Region regionOf(Runtime &runtime, const Command &command, const Rows &rows, hipExtent box) {
  require(rows.start);
  require(box.width <= rows.pitch, hipErrorInvalidPitchValue);
  return requireRegion(runtime, command, rows.start, rows.reach(box));
}

/// Nothing for memory that is not one device's own.
std::optional<unsigned> ownerOf(Runtime &runtime, uint64_t address) {
  const std::optional<sim::Region> region = runtime.memory.regionAt(address);
  if (!region || isOnHost(*region) || region->kind == sim::RegionKind::Managed) return std::nullopt;
  const Allocation *allocation = runtime.allocations.holding(address);
  return allocation ? allocation->device : currentDevice();
}

bool isOrdinary(Runtime &runtime, uint64_t address) { return !runtime.memory.regionAt(address); }

void stage(Copy &copy) {
  copy.staged =
      std::make_shared<std::string>(static_cast<char *>(pointerTo(copy.from.start)), copy.from.reach(copy.box));
  copy.from.start = addressOf(copy.staged->data());
}

} // namespace

Rows rowsAt(const hipPitchedPtr &pitched, hipPos corner) {
  Rows rows{addressOf(pitched.ptr), pitched.pitch, pitched.ysize};
  if (rows.start) rows.start = rows.row(corner.y, corner.z) + corner.x;
  return rows;
}

void validate(Runtime &runtime, const Copy &copy, hipMemcpyKind kind) {
  require(copy.to.start && copy.from.start);
  const unsigned direction = kind;
  require(direction <= hipMemcpyDefault || direction == DeviceToDeviceNoCu, hipErrorInvalidMemcpyDirection);
  const sim::Region from = regionOf(runtime, copy, copy.from, copy.box),
                    to = regionOf(runtime, copy, copy.to, copy.box);
  // The real runtime goes by the pointers, and programs that name the wrong direction work on it.
  require(from.size || to.size || kind == hipMemcpyHostToHost || kind == hipMemcpyDefault);
}

void validate(Runtime &runtime, const Fill &fill) { require(regionOf(runtime, fill, fill.to, fill.box).size); }

void submitCopy(Runtime &runtime, Copy copy, hipMemcpyKind kind, hipStream_t handle, Asked asked) {
  if (asked == Asked::Sync && !handle) refuseImplicitDuringCapture();
  Stream &stream = runtime.streams[handle];
  if (isEmpty(copy.box)) return;
  validate(runtime, copy, kind);
  if (stream.capture) {
    runtime.streams.submit(stream, copy);
    return;
  }

  const std::optional<unsigned> source = ownerOf(runtime, copy.from.start), target = ownerOf(runtime, copy.to.start);
  bool blocks = asked == Asked::Sync ? !(source && source == target) : isOrdinary(runtime, copy.to.start);
  if (!blocks && isOrdinary(runtime, copy.from.start)) {
    blocks = copy.from.reach(copy.box) > StagingBytes;
    if (!blocks) stage(copy);
  }

  // A copy that concerns only another device goes through that device's null stream.
  const unsigned owner =
      source && target && source != target ? stream.device() : source.value_or(target.value_or(stream.device()));
  TaskRef task;
  if (owner == stream.device()) {
    task = runtime.streams.submit(stream, std::move(copy));
  } else {
    task = runtime.streams.submit(runtime.streams.nullStream(owner), std::move(copy), runtime.streams.before(stream));
    runtime.streams.submit(stream, Marker{}, {task});
  }
  if (blocks) runtime.queues.wait({task});
}

void submitFill(Runtime &runtime, const Fill &fill, hipStream_t handle, Asked asked) {
  if (asked == Asked::Sync) refuseImplicitDuringCapture();
  Stream &stream = runtime.streams[handle];
  if (isEmpty(fill.box)) return;
  validate(runtime, fill);
  // Even hipMemset returns at once if it fills device memory from its start.
  const Allocation *allocation = runtime.allocations.startingAt(fill.to.start);
  const bool isPlain = allocation && allocation->region.kind == sim::RegionKind::Device && !allocation->flags;
  const TaskRef task = runtime.streams.submit(stream, fill);
  if (asked == Asked::Sync && !isPlain) runtime.queues.wait({task});
}

Rows partOfVariable(Runtime &runtime, const void *symbol, size_t offset, size_t size, hipMemcpyKind kind,
                    hipMemcpyKind withHost) {
  // Even hipMemcpyDefault is refused.
  require(kind == withHost || kind == hipMemcpyDeviceToDevice || static_cast<unsigned>(kind) == DeviceToDeviceNoCu,
          hipErrorInvalidMemcpyDirection);
  const std::span<char> bytes = runtime.variable(symbol);
  require(offset <= bytes.size() && size <= bytes.size() - offset);
  return rowsAt(bytes.data() + offset, size);
}

} // namespace regwave::hip
