// The many spellings of adding a node.
#include "host/runtime/graph/makers.h"
#include "host/runtime/graph/memory.h"

using namespace regwave;
using namespace regwave::hip;
using namespace regwave::hip::makers;

namespace {

hipError_t add(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count, const Maker &make) {
  return graphApi([&](Runtime &runtime, Graphs &all) {
    require(node);
    *node = all.addNode(graph, nodesAt(after, count), [&] { return make(runtime); });
  });
}

} // namespace

hipError_t hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                           hipGraphNodeParams *parameters) {
  return add(node, graph, after, count, anyAction(parameters));
}

hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count) {
  return add(node, graph, after, count, empty());
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                 const hipKernelNodeParams *parameters) {
  return add(node, graph, after, count, kernel(parameters));
}

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                 const hipMemcpy3DParms *parameters) {
  return add(node, graph, after, count, copy(parameters));
}

hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                    const HIP_MEMCPY3D *parameters, hipCtx_t context) {
  return add(node, graph, after, count, copy(context ? parameters : nullptr));
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                   void *to, const void *from, size_t size, hipMemcpyKind kind) {
  return add(node, graph, after, count, [&](Runtime &runtime) { return copyAction(runtime, to, from, size, kind); });
}

hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                         size_t count, const void *symbol, const void *from, size_t size, size_t offset,
                                         hipMemcpyKind kind) {
  const VariableCopy parameters{/*isToVariable=*/true, symbol, from, size, offset, kind};
  return add(node, graph, after, count, copy(&parameters));
}

hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                           size_t count, void *to, const void *symbol, size_t size, size_t offset,
                                           hipMemcpyKind kind) {
  const VariableCopy parameters{/*isToVariable=*/false, symbol, to, size, offset, kind};
  return add(node, graph, after, count, copy(&parameters));
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                 const hipMemsetParams *parameters) {
  return add(node, graph, after, count, fill(parameters));
}

hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                    const HIP_MEMSET_NODE_PARAMS *parameters, hipCtx_t) {
  return add(node, graph, after, count, fill(parameters));
}

hipError_t hipGraphAddHostNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                               const hipHostNodeParams *parameters) {
  return add(node, graph, after, count, host(parameters));
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                     hipGraph_t source) {
  return add(node, graph, after, count, child(source));
}

hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                      hipEvent_t event) {
  return add(node, graph, after, count, recordOf(event));
}

hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                    hipEvent_t event) {
  return add(node, graph, after, count, waitFor(event));
}

hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                   hipMemAllocNodeParams *parameters) {
  return add(node, graph, after, count, allocation(parameters));
}

hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                     hipDeviceptr_t pointer) {
  return add(node, graph, after, count, freeing(after && !count ? nullptr : pointer));
}

hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                                  void *pointer) {
  return add(node, graph, after, count, [&](Runtime &runtime) {
    // Unlike the other spellings, this takes only a graph's memory, and only once.
    const std::shared_ptr<GraphMemory> memory = graphMemoryAt(addressOf(pointer));
    require(memory && !memory->hasFreeNode && !after == !count);
    return freeAction(runtime, memory->address);
  });
}
