// The many spellings of replacing what a node does, in a graph or in an executable.
#include "host/runtime/graph/makers.h"
#include "host/runtime/graph/updates.h"

using namespace regwave;
using namespace regwave::hip;
using namespace regwave::hip::makers;

namespace {

/// A node of a graph, or an executable's copy of it.
struct Target {
  hipGraphNode_t node;
  std::optional<hipGraphExec_t> executable{};

  Node &find(Graphs &all, NodeType type) const {
    return all.nodeOfType(executable ? all.cloneIn(*executable, node) : node, type);
  }
};

void requireSameDevice(Runtime &runtime, const Rows &old, const Rows &fresh) {
  const Allocation *first = runtime.allocations.holding(old.start), *second = runtime.allocations.holding(fresh.start);
  require(!first || !second || first->device == second->device);
}

/// What ROCm does not let change once a graph is instantiated.
void requireSameShape(Runtime &runtime, const Action &old, const Action &fresh) {
  require(old.goesSameWay(fresh));
  if (old.type != NodeType::Fill) return;
  const Fill &first = std::get<Fill>(old.command), &second = std::get<Fill>(fresh.command);
  requireSameDevice(runtime, first.to, second.to);
  require(second.box.height == 1 ||
          (first.box.width == second.box.width && first.box.height == second.box.height && first.box.depth == 1));
}

hipError_t set(const Target &target, const Maker &make) {
  return graphApi([&](Runtime &runtime, Graphs &all) {
    Action action = make(runtime);
    Node &node = target.find(all, action.type);
    if (target.executable) requireSameShape(runtime, node.action, action);
    node.action = std::move(action);
  });
}

/// For these ROCm has one error code, whatever is wrong.
hipError_t setVaguely(const Target &target, const Maker &make) {
  return set(target, make) == hipSuccess ? hipSuccess : lastError() = hipErrorInvalidValue;
}

hipError_t setChild(const Target &target, hipGraph_t source) {
  return graphApi([&](Runtime &, Graphs &all) {
    hipGraph_t child = target.find(all, NodeType::Child).action.child;
    require(source != all.nodes[target.node].graph, hipErrorUnknown);
    updateChild(all, child, source);
  });
}

hipError_t setLinear(const Target &target, void *to, const void *from, size_t size, hipMemcpyKind kind) {
  return set(target, [&](Runtime &runtime) {
    require(to != from);
    return copyAction(runtime, to, from, size, kind);
  });
}

hipError_t setVariableCopy(const Target &target, const VariableCopy &copy) {
  return set(target, [&](Runtime &runtime) {
    require(copy.symbol, hipErrorInvalidSymbol);
    const Action &old = target.find(graphs(), NodeType::Copy).action;
    require(!target.executable || old.statedKind.value_or(copy.kind) == copy.kind);
    Action fresh = replacingCopyAction(runtime, copy);
    const auto side = copy.isToVariable ? &Copy::from : &Copy::to;
    if (const auto *oldCopy = std::get_if<Copy>(&old.command); oldCopy && target.executable)
      requireSameDevice(runtime, oldCopy->*side, std::get<Copy>(fresh.command).*side);
    return fresh;
  });
}

hipError_t setAny(const Target &target, hipGraphNodeParams *parameters) {
  if (!parameters || !target.node) return lastError() = hipErrorInvalidValue;
  const NodeType type = privateType(parameters->type);
  if (type == NodeType::Allocate || type == NodeType::Free) return lastError() = hipErrorNotSupported;
  return type == NodeType::Child ? setChild(target, parameters->graph.graph) : set(target, anyAction(parameters));
}

} // namespace

hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams *parameters) {
  return setAny({node}, parameters);
}

hipError_t hipGraphExecNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, hipGraphNodeParams *parameters) {
  return setAny({node, executable}, parameters);
}

hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams *parameters) {
  return set({node}, kernel(parameters));
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                           const hipKernelNodeParams *parameters) {
  return set({node, executable}, kernel(parameters));
}

hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms *parameters) {
  return set({node}, copy(parameters));
}

hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                           hipMemcpy3DParms *parameters) {
  return setVaguely({node, executable}, copy(parameters));
}

hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D *parameters) {
  return set({node}, copy(parameters));
}

hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                              const HIP_MEMCPY3D *parameters, hipCtx_t) {
  return setVaguely({node, executable}, copy(parameters));
}

hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *to, const void *from, size_t size,
                                         hipMemcpyKind kind) {
  return setLinear({node}, to, from, size, kind);
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t executable, hipGraphNode_t node, void *to, const void *from,
                                             size_t size, hipMemcpyKind kind) {
  return setLinear({node, executable}, to, from, size, kind);
}

hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void *symbol, const void *from, size_t size,
                                               size_t offset, hipMemcpyKind kind) {
  return setVariableCopy({node}, {/*isToVariable=*/true, symbol, from, size, offset, kind});
}

hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t executable, hipGraphNode_t node, const void *symbol,
                                                   const void *from, size_t size, size_t offset, hipMemcpyKind kind) {
  return setVariableCopy({node, executable}, {/*isToVariable=*/true, symbol, from, size, offset, kind});
}

hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *to, const void *symbol, size_t size,
                                                 size_t offset, hipMemcpyKind kind) {
  return setVariableCopy({node}, {/*isToVariable=*/false, symbol, to, size, offset, kind});
}

hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t executable, hipGraphNode_t node, void *to,
                                                     const void *symbol, size_t size, size_t offset,
                                                     hipMemcpyKind kind) {
  return setVariableCopy({node, executable}, {/*isToVariable=*/false, symbol, to, size, offset, kind});
}

hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams *parameters) {
  return set({node}, fill(parameters));
}

hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                           const hipMemsetParams *parameters) {
  return set({node, executable}, fill(parameters));
}

hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                              const HIP_MEMSET_NODE_PARAMS *parameters, hipCtx_t) {
  return set({node, executable}, fill(parameters));
}

hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams *parameters) {
  return set({node}, host(parameters));
}

hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                         const hipHostNodeParams *parameters) {
  return set({node, executable}, host(parameters));
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, hipGraph_t source) {
  return setChild({node, executable}, source);
}

hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return set({node}, recordOf(event));
}

hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t executable, hipGraphNode_t node, hipEvent_t event) {
  return set({node, executable}, recordOf(event));
}

hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event) { return set({node}, waitFor(event)); }

hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t executable, hipGraphNode_t node, hipEvent_t event) {
  return set({node, executable}, waitFor(event));
}
