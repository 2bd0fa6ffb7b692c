// Reading the parameters of nodes, and the attributes of kernel nodes.
#include "host/launch/arguments.h"
#include "host/runtime/graph/graph.h"
#include "host/runtime/runtime.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace regwave;
using namespace regwave::hip;

namespace {

template <class Result, class Read> hipError_t get(hipGraphNode_t node, NodeType type, Result *result, Read read) {
  return graphApi(
      [&](Runtime &, Graphs &all) { deref(result) = std::invoke(read, all.nodeOfType(node, type).action); });
}

template <class Parameters> const Parameters &given(const Action &action) {
  return deref(std::get_if<Parameters>(&action.parameters));
}

/// The program may have kept the pointers of an earlier call, so they stay the same while the sizes do.
void **showArguments(Node &node, ArgumentValues values) {
  if (!node.shown || !std::ranges::equal(node.shown->values, values, {}, &std::string::size, &std::string::size))
    node.shown = std::make_unique<ShownArguments>(ShownArguments{values});
  node.shown->pointers.resize(values.size());
  for (auto [value, kept, pointer] : llvm::zip(values, node.shown->values, node.shown->pointers))
    pointer = std::memcpy(kept.data(), value.data(), value.size());
  return node.shown->pointers.data();
}

/// The part of the union that the attribute uses.
size_t bytesOf(unsigned attribute) {
  if (attribute == hipKernelNodeAttributeAccessPolicyWindow) return sizeof(hipAccessPolicyWindow);
  require(attribute == hipKernelNodeAttributeCooperative || attribute == hipKernelNodeAttributePriority);
  return sizeof(int);
}

void validate(unsigned attribute, const hipKernelNodeAttrValue &value) {
  // The priority shares its place with `cooperative`.
  if (attribute == hipKernelNodeAttributePriority) require(value.cooperative >= -1 && value.cooperative <= 1);
  if (attribute != hipKernelNodeAttributeAccessPolicyWindow) return;
  const hipAccessPolicyWindow &window = value.accessPolicyWindow;
  // The largest window that a device allows is 0 bytes.
  require(window.hitRatio >= 0 && window.hitRatio <= 1 && window.missProp != hipAccessPropertyPersisting &&
          !window.num_bytes);
}

} // namespace

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t handle, hipKernelNodeParams *parameters) {
  return graphApi([&](Runtime &runtime, Graphs &all) {
    Node &node = all.nodeOfType(handle, NodeType::Kernel);
    const KernelLaunch &launch = std::get<KernelLaunch>(node.action.command);
    const Kernel &kernel = runtime.kernel(launch.function, currentDevice()).second;
    deref(parameters) = {.blockDim = {launch.workgroup[0], launch.workgroup[1], launch.workgroup[2]},
                         .extra = nullptr,
                         .func = const_cast<void *>(launch.function),
                         .gridDim = {launch.grid[0], launch.grid[1], launch.grid[2]},
                         .kernelParams = showArguments(node, unpackArguments(kernel, launch.arguments)),
                         .sharedMemBytes = launch.dynamicLdsBytes};
  });
}

hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms *parameters) {
  return get(node, NodeType::Copy, parameters, copyParameters);
}

hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D *parameters) {
  return graphApi([&](Runtime &, Graphs &all) {
    std::ranges::copy(given<std::string>(all.nodes[node].action), reinterpret_cast<char *>(&deref(parameters)));
  });
}

hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *parameters) {
  return get(node, NodeType::Fill, parameters, fillParameters);
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *parameters) {
  return get(node, NodeType::Host, parameters, given<hipHostNodeParams>);
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *graph) {
  return get(node, NodeType::Child, graph, &Action::child);
}

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event) {
  return get(node, NodeType::EventRecord, event, &Action::event);
}

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event) {
  return get(node, NodeType::EventWait, event, &Action::event);
}

hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams *parameters) {
  return get(node, NodeType::Allocate, parameters, given<hipMemAllocNodeParams>);
}

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *pointer) {
  return get(node, NodeType::Free, static_cast<void **>(pointer),
             [](const Action &action) { return pointerTo(std::get<Free>(action.command).address); });
}

// As on ROCm, no attribute changes how the kernel runs.
REGWAVE_EXPORT hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t handle, hipKernelNodeAttrID attribute,
                                                         const hipKernelNodeAttrValue *value) {
  return graphApi([&](Runtime &, Graphs &all) {
    Node &node = all.nodeOfType(handle, NodeType::Kernel);
    validate(attribute, deref(value));
    std::memcpy(&node.attributeValue, value, bytesOf(attribute));
    node.attribute = attribute;
  });
}

REGWAVE_EXPORT hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t handle, hipKernelNodeAttrID attribute,
                                                         hipKernelNodeAttrValue *value) {
  return graphApi([&](Runtime &, Graphs &all) {
    const Node &node = all.nodeOfType(handle, NodeType::Kernel);
    require(value && (!node.attribute || node.attribute == attribute));
    std::memcpy(value, &node.attributeValue, bytesOf(attribute));
  });
}

hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from, hipGraphNode_t to) {
  return graphApi([&](Runtime &, Graphs &all) {
    Node &source = all.nodeOfType(from, NodeType::Kernel), &target = all.nodeOfType(to, NodeType::Kernel);
    require(!target.attribute || target.attribute == source.attribute, hipErrorInvalidContext);
    target.attribute = source.attribute;
    target.attributeValue = source.attributeValue;
  });
}
