#include "host/runtime/graph/actions.h"

#include "host/runtime/api/launches.h"
#include "host/runtime/api/transfers.h"
#include "host/runtime/checks/transfer_bounds.h"
#include "host/runtime/graph/memory.h"
#include "host/runtime/runtime.h"

#include "llvm/Support/MathExtras.h"

namespace regwave::hip {
namespace {

/// HIP 5.2 counts from 1, and the types that it lacks come after its own.
unsigned numberInHip5(NodeType type) { return static_cast<unsigned>(type) + (type <= NodeType::EventRecord ? 1 : 4); }

/// For a copy that has been validated.
struct Ends {
  Ends(Runtime &runtime, const Copy &copy)
      : from(requireRegion(runtime, copy, copy.from.start, 1)), to(requireRegion(runtime, copy, copy.to.start, 1)) {}

  hipMemcpyKind direction() const { return static_cast<hipMemcpyKind>(2 * !isOnHost(from) + !isOnHost(to)); }

  sim::Region from, to;
};

Action actionOf(Runtime &runtime, const Copy &copy, std::optional<hipMemcpyKind> kind) {
  if (isEmpty(copy.box)) return {.type = NodeType::Copy, .statedKind = kind};
  return {.type = NodeType::Copy, .command = copy, .statedKind = kind, .direction = Ends(runtime, copy).direction()};
}

Action actionOf(Runtime &runtime, const hipMemcpy3DParms &parameters) {
  const DescribingNode scope;
  const Copy copy = copyOf(runtime, parameters);
  if (!isEmpty(copy.box)) validate(runtime, copy, parameters.kind);
  return actionOf(runtime, copy, parameters.kind);
}

Copy linearCopy(const void *to, const void *from, size_t size) {
  require(size);
  return {rowsAt(to, size), rowsAt(from, size), {size, 1, 1}};
}

} // namespace

hipGraphNodeType publicType(NodeType type) {
  return static_cast<hipGraphNodeType>(hipMajor() < 6 ? numberInHip5(type) : static_cast<unsigned>(type));
}

NodeType privateType(hipGraphNodeType type) {
  for (unsigned number = 0; number <= static_cast<unsigned>(NodeType::Free); ++number)
    if (publicType(static_cast<NodeType>(number)) == type) return static_cast<NodeType>(number);
  // A node of this type cannot be made from parameters either.
  return NodeType::Empty;
}

std::optional<Action> capturedAction(Runtime &runtime, const Command &command) {
  if (std::holds_alternative<KernelLaunch>(command)) return Action{NodeType::Kernel, command};
  if (const auto *copy = std::get_if<Copy>(&command)) return actionOf(runtime, *copy, std::nullopt);
  if (const auto *fill = std::get_if<Fill>(&command); fill && !fill->isSignal) return Action{NodeType::Fill, command};
  return std::nullopt;
}

Action kernelAction(Runtime &runtime, const hipKernelNodeParams &parameters) {
  const auto &[workgroup, extra, function, grid, values, dynamicLdsBytes] = parameters;
  const std::array items{uint64_t{grid.x} * workgroup.x, uint64_t{grid.y} * workgroup.y,
                         uint64_t{grid.z} * workgroup.z};
  require(function && std::ranges::min(items) > 0);
  require(static_cast<double>(workgroup.x) * workgroup.y * workgroup.z <= Gpu::MaxWorkgroupSize);
  require(std::ranges::max(items) <= UINT32_MAX, hipErrorInvalidConfiguration);
  return {NodeType::Kernel, makeLaunch(runtime, function, {grid, workgroup, dynamicLdsBytes}, values, extra)};
}

Action copyAction(Runtime &runtime, const hipMemcpy3DParms &parameters) {
  validate(parameters);
  Action action = actionOf(runtime, parameters);
  action.parameters = parameters;
  return action;
}

Action copyAction(Runtime &runtime, const HIP_MEMCPY3D &parameters) {
  Action action = actionOf(runtime, parametersOf(&parameters));
  action.parameters = std::string(reinterpret_cast<const char *>(&parameters), driverCopyBytes());
  return action;
}

Action copyAction(Runtime &runtime, void *to, const void *from, size_t size, hipMemcpyKind kind) {
  const DescribingNode scope;
  const Copy copy = linearCopy(to, from, size);
  validate(runtime, copy, kind);
  // Unlike a stream's copy, a node's to or from ordinary memory must name its direction rightly.
  if (const Ends ends(runtime, copy); !ends.from.size != !ends.to.size)
    require(kind == hipMemcpyDefault || kind == (ends.to.size ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost));
  return actionOf(runtime, copy, kind);
}

Action copyAction(Runtime &runtime, const VariableCopy &given) {
  const DescribingNode scope;
  const auto &[isToVariable, symbol, other, size, offset, kind] = given;
  require(other && size);
  const void *part = pointerTo(partOfVariable(runtime, symbol, offset, size, kind, kind).start);
  const Copy copy = isToVariable ? linearCopy(part, other, size) : linearCopy(other, part, size);
  validate(runtime, copy, hipMemcpyDefault);
  return actionOf(runtime, copy, kind);
}

Action replacingCopyAction(Runtime &runtime, const VariableCopy &copy) {
  require(!runtime.variables.contains(copy.other));
  Action action = copyAction(runtime, copy);
  const std::optional<sim::Region> other = runtime.memory.regionAt(addressOf(copy.other));
  const bool mayBeHost = other ? other->kind != sim::RegionKind::Device : action.direction != hipMemcpyDeviceToDevice;
  const bool mayBeDevice = other || !mayBeHost;
  const unsigned kind = copy.kind, withHost = copy.isToVariable ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost;
  require(kind == hipMemcpyDefault || (mayBeHost && kind == withHost) ||
              (mayBeDevice && (kind == hipMemcpyDeviceToDevice || kind == hipMemcpyDeviceToDeviceNoCU)),
          copy.isToVariable ? hipErrorInvalidValue : hipErrorInvalidMemcpyDirection);
  return action;
}

Action fillAction(Runtime &runtime, const hipMemsetParams &parameters) {
  const DescribingNode scope;
  const auto &[start, elementBytes, height, pitch, value, width] = parameters;
  require(width && height && (elementBytes == 1 || elementBytes == 2 || elementBytes == 4));
  const size_t rowBytes = llvm::SaturatingMultiply<size_t>(width, elementBytes);
  require(height == 1 || rowBytes <= pitch);
  const Fill fill{rowsAt(start, height == 1 ? rowBytes : pitch), {rowBytes, height, 1}, value, elementBytes};
  validate(runtime, fill);
  require(llvm::SaturatingMultiply(pitch, height) <= requireRegion(runtime, fill, fill.to.start, 1).size);
  return {NodeType::Fill, fill, parameters};
}

Action hostAction(const hipHostNodeParams &parameters) {
  require(parameters.fn);
  const HostCall call{[parameters] { parameters.fn(parameters.userData); }, reinterpret_cast<void *>(parameters.fn)};
  return {NodeType::Host, call, parameters};
}

Action eventAction(Runtime &runtime, NodeType type, hipEvent_t event) {
  require(runtime.events.find(event));
  return {.type = type, .event = event};
}

Action allocateAction(Runtime &runtime, hipMemAllocNodeParams &parameters) {
  const auto [place, device] = parameters.poolProps.location;
  parameters.dptr = nullptr;
  require(parameters.bytesize && parameters.poolProps.allocType == hipMemAllocationTypePinned);
  require(place == hipMemLocationTypeDevice && static_cast<size_t>(device) < runtime.devices.size());
  const std::shared_ptr<GraphMemory> memory = reserveGraphMemory(runtime, parameters.bytesize, device);
  parameters.dptr = pointerTo(memory->address);
  return {.type = NodeType::Allocate, .command = Allocate{memory->address}, .parameters = parameters, .memory = memory};
}

Action freeAction(Runtime &runtime, uint64_t address) {
  const std::shared_ptr<GraphMemory> memory = graphMemoryAt(address);
  const Allocation *allocation = runtime.allocations.startingAt(address);
  require(memory || (allocation && allocation->region.kind == sim::RegionKind::Device && !allocation->mapping));
  if (memory) memory->hasFreeNode = true;
  return {.type = NodeType::Free, .command = Free{address}, .memory = memory};
}

hipMemcpy3DParms copyParameters(const Action &action) {
  if (const auto *given = std::get_if<hipMemcpy3DParms>(&action.parameters)) return *given;
  const Copy &copy = deref(std::get_if<Copy>(&action.command));
  auto pitched = [&](const Rows &rows) {
    return hipPitchedPtr{pointerTo(rows.start), rows.pitch, copy.box.width,
                         std::max(rows.rowsPerSlice, copy.box.height)};
  };
  return {nullptr,
          {},
          pitched(copy.from),
          nullptr,
          {},
          pitched(copy.to),
          copy.box,
          action.statedKind.value_or(action.direction)};
}

hipMemsetParams fillParameters(const Action &action) {
  if (const auto *given = std::get_if<hipMemsetParams>(&action.parameters)) return *given;
  const auto &[to, box, value, valueBytes, _] = std::get<Fill>(action.command);
  return {pointerTo(to.start),   valueBytes, box.height, box.height > 1 ? to.pitch : 0, static_cast<unsigned>(value),
          box.width / valueBytes};
}

} // namespace regwave::hip
