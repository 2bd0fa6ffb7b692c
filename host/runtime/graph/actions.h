// What a node does, made from the parameters of a call or from a captured command.
#pragma once

#include "host/runtime/order/task.h"
#include "pipeline/hip_5_2/include/regwave/hip_5_2/later_functions.h"

#include <optional>

namespace regwave::hip {

struct Graphs;
struct GraphMemory;
struct Runtime;

/// With the numbers of HIP 6.
enum class NodeType : uint8_t {
  Kernel,
  Copy,
  Fill,
  Host,
  Child,
  Empty,
  EventWait,
  EventRecord,
  SemaphoreSignal,
  SemaphoreWait,
  Allocate,
  Free,
};

/// To and from the numbers of the version that is running.
hipGraphNodeType publicType(NodeType type);
NodeType privateType(hipGraphNodeType type);

struct Action {
  NodeType type = NodeType::Empty;
  Command command = Marker{};
  /// As the program gave them, where a getter needs more than the command has. A string is a HIP_MEMCPY3D.
  std::variant<std::monostate, hipMemcpy3DParms, std::string, hipMemsetParams, hipHostNodeParams, hipMemAllocNodeParams>
      parameters{};
  std::optional<hipMemcpyKind> statedKind{};
  hipMemcpyKind direction = hipMemcpyDefault; ///< Where a copy's pointers really lie.
  hipEvent_t event = nullptr;
  hipGraph_t child = nullptr;
  std::shared_ptr<GraphMemory> memory{};
  CallSite site = CallSite::ofCall();

  bool isAboutMemory() const { return type == NodeType::Allocate || type == NodeType::Free; }
  /// An executable's copy may not change its direction.
  bool goesSameWay(const Action &other) const {
    return statedKind && other.statedKind ? statedKind == other.statedKind : direction == other.direction;
  }
};

/// Nothing for a command that ROCm does not capture.
std::optional<Action> capturedAction(Runtime &runtime, const Command &command);

/// These refuse what ROCm does.
Action kernelAction(Runtime &runtime, const hipKernelNodeParams &parameters);
Action copyAction(Runtime &runtime, const hipMemcpy3DParms &parameters);
Action copyAction(Runtime &runtime, const HIP_MEMCPY3D &parameters);
Action copyAction(Runtime &runtime, void *to, const void *from, size_t size, hipMemcpyKind kind);
Action fillAction(Runtime &runtime, const hipMemsetParams &parameters);
Action hostAction(const hipHostNodeParams &parameters);
Action eventAction(Runtime &runtime, NodeType type, hipEvent_t event);
/// This one also stores the address in `parameters`.
Action allocateAction(Runtime &runtime, hipMemAllocNodeParams &parameters);
Action freeAction(Runtime &runtime, uint64_t address);

struct VariableCopy {
  bool isToVariable;
  const void *symbol, *other;
  size_t size, offset;
  hipMemcpyKind kind;
};

Action copyAction(Runtime &runtime, const VariableCopy &copy);
/// ROCm checks the direction only when such a copy replaces a node's.
Action replacingCopyAction(Runtime &runtime, const VariableCopy &copy);

/// Those that the program gave, or else the same in this form.
hipMemcpy3DParms copyParameters(const Action &action);
hipMemsetParams fillParameters(const Action &action);

} // namespace regwave::hip
