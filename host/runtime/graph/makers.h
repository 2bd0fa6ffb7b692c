// The actions of actions.h, put off until the runtime has been entered. They take the pointers that callers give.
#pragma once

#include "host/runtime/graph/graph.h"
#include "host/runtime/runtime.h"

namespace regwave::hip::makers {

using Maker = std::function<Action(Runtime &)>;

inline Maker kernel(const hipKernelNodeParams *parameters) {
  return [=](Runtime &runtime) { return kernelAction(runtime, deref(parameters)); };
}

template <class Parameters> Maker copy(const Parameters *parameters) {
  return [=](Runtime &runtime) { return copyAction(runtime, deref(parameters)); };
}

/// The driver's structure has the same members in another order.
template <class Parameters> Maker fill(const Parameters *parameters) {
  return [=](Runtime &runtime) {
    const Parameters &given = deref(parameters);
    return fillAction(runtime, {given.dst, given.elementSize, given.height, given.pitch, given.value, given.width});
  };
}

inline Maker host(const hipHostNodeParams *parameters) {
  return [=](Runtime &) { return hostAction(deref(parameters)); };
}

inline Maker recordOf(hipEvent_t event) {
  return [=](Runtime &runtime) { return eventAction(runtime, NodeType::EventRecord, event); };
}

inline Maker waitFor(hipEvent_t event) {
  return [=](Runtime &runtime) { return eventAction(runtime, NodeType::EventWait, event); };
}

inline Maker child(hipGraph_t graph) {
  return [=](Runtime &) { return Action{.type = NodeType::Child, .child = graphs().clone(graph, /*isOwned=*/true)}; };
}

inline Maker empty() {
  return [](Runtime &) { return Action{}; };
}

inline Maker allocation(hipMemAllocNodeParams *parameters) {
  return [=](Runtime &runtime) { return allocateAction(runtime, deref(parameters)); };
}

inline Maker freeing(void *pointer) {
  return [=](Runtime &runtime) { return freeAction(runtime, addressOf(pointer)); };
}

inline Maker anyAction(hipGraphNodeParams *parameters) {
  return [=](Runtime &runtime) {
    switch (privateType(deref(parameters).type)) {
    case NodeType::Kernel: return kernel(&parameters->kernel)(runtime);
    case NodeType::Copy: return copy(&parameters->memcpy.copyParams)(runtime);
    case NodeType::Fill: return fill(&parameters->memset)(runtime);
    case NodeType::Host: return host(&parameters->host)(runtime);
    case NodeType::Child: return child(parameters->graph.graph)(runtime);
    case NodeType::EventWait: return waitFor(parameters->eventWait.event)(runtime);
    case NodeType::EventRecord: return recordOf(parameters->eventRecord.event)(runtime);
    case NodeType::Allocate: return allocation(&parameters->alloc)(runtime);
    case NodeType::Free: return freeing(parameters->free.dptr)(runtime);
    case NodeType::SemaphoreSignal:
    case NodeType::SemaphoreWait:
      runtime.reports.fail(Status::Unsupported, "graph nodes for external semaphores are not supported");
      throw Refusal{hipErrorNotSupported};
    default: throw Refusal{hipErrorInvalidValue};
    }
  };
}

} // namespace regwave::hip::makers
