// Making and destroying executable graphs, and switching their nodes off.
#include "host/runtime/graph/graph.h"
#include "host/runtime/graph/user_objects.h"
#include "host/runtime/runtime.h"

#include "llvm/ADT/STLExtras.h"

#include <bit>

using namespace regwave;
using namespace regwave::hip;

namespace {

void requireNoCycle(Graphs &all, hipGraph_t graph) {
  for (hipGraphNode_t node : all.sorted(graph))
    if (hipGraph_t child = all.nodes[node].action.child) requireNoCycle(all, child);
}

/// ROCm takes at most one flag.
hipGraphExec_t instantiate(Graphs &all, hipGraph_t graph, unsigned long long flags, unsigned long long allowed) {
  require(!(flags & ~allowed) && std::popcount(flags) <= 1);
  Graph &source = all.graphs[graph];
  require(!source.wasInstantiated || !all.hasMemoryNodes(graph), hipErrorNotSupported);
  requireNoCycle(all, graph);
  source.wasInstantiated = true;
  Executable executable{all.clone(graph, /*isOwned=*/true), {}, flags};
  for (const auto [node, clone] : llvm::zip(source.nodes, all.graphs[executable.graph].nodes))
    executable.clones[node] = clone;
  return all.executables.add(std::move(executable));
}

constexpr unsigned PlainFlags =
    unsigned{hipGraphInstantiateFlagAutoFreeOnLaunch} | hipGraphInstantiateFlagUseNodePriority;

bool &enabledFlag(Graphs &all, hipGraphExec_t executable, hipGraphNode_t node) {
  Node &clone = all.nodes[all.cloneIn(executable, node)];
  require(llvm::is_contained({NodeType::Kernel, NodeType::Copy, NodeType::Fill}, clone.action.type));
  return clone.isEnabled;
}

void destroyLater(void *graph) {
  std::ignore = graphApi([&](Runtime &, Graphs &all) { all.destroy(static_cast<hipGraph_t>(graph)); });
}

} // namespace

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long flags) {
  return graphApi([&](Runtime &, Graphs &all) {
    require(executable);
    *executable = instantiate(all, graph, flags, PlainFlags);
  });
}

hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph, hipGraphNode_t *, char *, size_t) {
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *executable, hipGraph_t graph,
                                         hipGraphInstantiateParams *parameters) {
  return graphApi([&](Runtime &runtime, Graphs &all) {
    require(executable && graph && parameters);
    parameters->result_out = hipGraphInstantiateError;
    if (parameters->flags == hipGraphInstantiateFlagUpload) runtime.streams[parameters->uploadStream];
    *executable = instantiate(all, graph, parameters->flags,
                              PlainFlags | hipGraphInstantiateFlagUpload | hipGraphInstantiateFlagDeviceLaunch);
    parameters->result_out = hipGraphInstantiateSuccess;
    parameters->errNode_out = nullptr;
  });
}

hipError_t hipGraphExecGetFlags(hipGraphExec_t executable, unsigned long long *flags) {
  return graphApi([&](Runtime &, Graphs &all) { deref(flags) = all.executables[executable].flags; });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return graphApi([&](Runtime &runtime, Graphs &all) {
    hipGraph_t graph = all.executables[executable].graph;
    const TaskRef last = all.executables[executable].lastLaunch;
    all.executables.remove(executable);
    if (!last || !hasUserObjects() || (last->isFinished() && last->clock.isKnownToHost())) return all.destroy(graph);
    // The destructors of its user objects must come after its work.
    const HostCall call{[graph] { destroyLater(graph); }, reinterpret_cast<void *>(destroyLater)};
    const QueueRef queue = runtime.queues.makeQueue("the end of a graph", last->queue->device);
    runtime.queues.start(runtime.queues.add(call, queue, {last}, CallSite::ofCall()));
  });
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t executable, hipGraphNode_t node, unsigned isEnabled) {
  return graphApi([&](Runtime &, Graphs &all) { enabledFlag(all, executable, node) = isEnabled; });
}

hipError_t hipGraphNodeGetEnabled(hipGraphExec_t executable, hipGraphNode_t node, unsigned *isEnabled) {
  return graphApi([&](Runtime &, Graphs &all) { deref(isEnabled) = enabledFlag(all, executable, node); });
}
