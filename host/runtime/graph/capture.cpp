#include "host/runtime/graph/capture.h"

#include "host/runtime/graph/graph.h"
#include "host/runtime/runtime.h"

#include "llvm/ADT/STLExtras.h"

#include <thread>
#include <utility>

using namespace regwave;
using namespace regwave::hip;

/// It lives for as long as a stream takes part in it.
struct hip::Capture {
  const Stream *origin;
  hipGraph_t graph;
  bool ownsGraph;
  hipStreamCaptureMode mode;
  unsigned long long id;
  std::thread::id thread = std::this_thread::get_id();
  bool isInvalid = false;
  /// The nodes that each stream's next one will come after, and those that each event stands for.
  std::map<const Stream *, NodeList> streamEnds{};
  std::map<const Event *, NodeList> eventEnds{};
  /// The captured nodes that the origin must have been joined to by the end.
  std::set<hipGraphNode_t> toJoin{};

  bool isGlobal() const { return mode == hipStreamCaptureModeGlobal; }
  bool bindsThisThread() const { return mode != hipStreamCaptureModeRelaxed && thread == std::this_thread::get_id(); }
};

namespace {

constinit thread_local hipStreamCaptureMode threadMode = hipStreamCaptureModeGlobal;
constinit unsigned long long captureCount = 0;

void requireMode(hipStreamCaptureMode mode) { require(static_cast<unsigned>(mode) <= hipStreamCaptureModeRelaxed); }

[[noreturn]] void invalidate(Capture &capture, hipError_t code) {
  capture.isInvalid = true;
  throw Refusal{code};
}

void refuseDuring(hipError_t code, llvm::function_ref<bool(const Capture &)> forbids) {
  bool isForbidden = false;
  for (auto &[_, stream] : runtime().streams)
    if (stream.capture && forbids(*stream.capture)) stream.capture->isInvalid = isForbidden = true;
  require(!isForbidden, code);
}

/// Null if the event has not been recorded, or its stream is gone.
Stream *streamOf(Runtime &runtime, const Event &event) {
  for (auto &[_, stream] : runtime.streams)
    if (event.marker && event.marker->queue == stream.queue) return &stream;
  return nullptr;
}

void merge(NodeList &into, std::span<const hipGraphNode_t> nodes) {
  for (hipGraphNode_t node : nodes)
    if (!llvm::is_contained(into, node)) into.push_back(node);
}

void append(Stream &stream, llvm::function_ref<Action()> makeAction) {
  Capture &capture = *stream.capture;
  require(!capture.isInvalid, hipErrorStreamCaptureInvalidated);
  NodeList &ends = capture.streamEnds[&stream];
  ends = {graphs().addNode(capture.graph, ends, makeAction)};
  capture.toJoin.insert(ends.front());
}

void begin(Runtime &runtime, hipStream_t handle, hipStreamCaptureMode mode, hipGraph_t graph,
           std::span<const hipGraphNode_t> dependencies = {}) {
  Stream &stream = runtime.streams[handle];
  require(!stream.isNull, hipErrorStreamCaptureUnsupported);
  requireMode(mode);
  require(!stream.capture || stream.capture->isInvalid, hipErrorIllegalState);
  leaveCapture(runtime, stream);
  stream.capture = std::make_shared<Capture>(
      Capture{&stream, graph ? graph : graphs().graphs.add({stream.device()}), !graph, mode, ++captureCount});
  merge(stream.capture->streamEnds[&stream], dependencies);
}

void releaseStreams(Runtime &runtime, const Capture *capture) {
  for (auto &[_, stream] : runtime.streams)
    if (stream.capture.get() == capture) stream.capture.reset();
}

void abandon(Runtime &runtime, const Capture &capture) {
  if (capture.ownsGraph && graphs().graphs.find(capture.graph)) graphs().destroy(capture.graph);
  releaseStreams(runtime, &capture);
}

bool isJoined(Capture &capture) {
  return llvm::all_of(capture.toJoin, [&](hipGraphNode_t handle) {
    const Node *node = graphs().nodes.find(handle);
    return !node || !node->dependents.empty() || llvm::is_contained(capture.streamEnds[capture.origin], handle);
  });
}

} // namespace

bool hip::capture(Runtime &runtime, Stream &stream, const Command &command) {
  std::optional<Action> action = capturedAction(runtime, command);
  if (action) append(stream, [&] { return std::move(*action); });
  return action.has_value();
}

void hip::captureHostFunction(Stream &stream, hipHostFn_t function, void *data) {
  append(stream, [&] { return hostAction({function, data}); });
}

void hip::captureEventRecord(Runtime &runtime, Stream &stream, hipEvent_t event) {
  append(stream, [&] { return eventAction(runtime, NodeType::EventRecord, event); });
}

uint64_t hip::captureAllocation(Runtime &runtime, Stream &stream, size_t size) {
  hipMemAllocNodeParams parameters{};
  parameters.poolProps.allocType = hipMemAllocationTypePinned;
  parameters.poolProps.location = {hipMemLocationTypeDevice, static_cast<int>(stream.device())};
  parameters.bytesize = size;
  append(stream, [&] { return allocateAction(runtime, parameters); });
  return addressOf(parameters.dptr);
}

void hip::captureFree(Runtime &runtime, Stream &stream, uint64_t address) {
  append(stream, [&] { return freeAction(runtime, address); });
}

bool hip::recordInCapture(Runtime &, Event &event, Stream &stream) {
  event.capture = stream.capture;
  if (stream.capture) stream.capture->eventEnds[&event] = stream.capture->streamEnds[&stream];
  return stream.capture != nullptr;
}

bool hip::waitInCapture(Runtime &runtime, Stream &stream, Event &event) {
  const std::shared_ptr<Capture> capture = event.capture.lock();
  if (!capture) {
    const Stream *source = streamOf(runtime, event);
    require(!source || !source->capture, hipErrorStreamCaptureIsolation);
    return false;
  }
  require(!stream.isNull, hipErrorInvalidHandle);
  const NodeList &ends = capture->eventEnds[&event];
  if (!stream.capture) stream.capture = capture;
  if (stream.capture == capture)
    merge(capture->streamEnds[&stream], ends);
  else if (!ends.empty())
    invalidate(*stream.capture, hipErrorStreamCaptureMerge);
  return true;
}

void hip::refuseUnsafeDuringCapture() {
  if (threadMode == hipStreamCaptureModeRelaxed) return;
  refuseDuring(hipErrorStreamCaptureUnsupported, [](const Capture &capture) {
    return capture.bindsThisThread() || (capture.isGlobal() && threadMode == hipStreamCaptureModeGlobal);
  });
}

void hip::refuseImplicitDuringCapture() {
  refuseDuring(hipErrorStreamCaptureImplicit, [](const Capture &) { return true; });
}

void hip::refuseDeviceWaitDuringCapture() {
  refuseDuring(hipErrorStreamCaptureUnsupported, [](const Capture &) { return true; });
}

void hip::refuseWaitDuringCapture(Runtime &, Stream &stream) {
  if (stream.capture) invalidate(*stream.capture, hipErrorStreamCaptureUnsupported);
  if (stream.isNull || threadMode == hipStreamCaptureModeRelaxed) return;
  refuseDuring(hipErrorStreamCaptureUnsupported,
               [](const Capture &capture) { return capture.bindsThisThread() || capture.isGlobal(); });
}

void hip::refuseQueryDuringCapture(Runtime &runtime, Event &event) {
  if (const std::shared_ptr<Capture> capture = event.capture.lock()) invalidate(*capture, hipErrorCapturedEvent);
  const Stream *source = streamOf(runtime, event);
  if (source && source->capture) invalidate(*source->capture, hipErrorCapturedEvent);
}

void hip::refuseWaitDuringCapture(Runtime &runtime, Event &event) {
  refuseQueryDuringCapture(runtime, event);
  if (Stream *source = streamOf(runtime, event)) refuseWaitDuringCapture(runtime, *source);
}

void hip::leaveCapture(Runtime &runtime, Stream &stream) {
  const std::shared_ptr<Capture> capture = std::exchange(stream.capture, nullptr);
  if (!capture) return;
  capture->streamEnds.erase(&stream);
  if (capture->origin == &stream) abandon(runtime, *capture);
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  return api([&](Runtime &) {
    requireMode(deref(mode));
    std::swap(*mode, threadMode);
  });
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return graphApi([&](Runtime &runtime, Graphs &) { begin(runtime, stream, mode, nullptr); });
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph, const hipGraphNode_t *dependencies,
                                        const hipGraphEdgeData *edges, size_t count, hipStreamCaptureMode mode) {
  return graphApi([&](Runtime &runtime, Graphs &all) {
    require(!edges, hipErrorNotSupported);
    require(all.graphs.find(graph) && !dependencies == !count);
    for (hipGraphNode_t node : nodesAt(dependencies, count)) all.nodeIn(graph, node);
    begin(runtime, stream, mode, graph, {dependencies, count});
  });
}

// After a capture that was invalid or unjoined ROCm leaves its streams unusable. Here they are released.
hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t *graph) {
  return graphApi([&](Runtime &runtime, Graphs &) {
    require(graph);
    const Stream &stream = runtime.streams[handle];
    const std::shared_ptr<Capture> capture = stream.capture;
    require(capture != nullptr, hipErrorIllegalState);
    require(capture->origin == &stream, hipErrorStreamCaptureUnmatched);
    require(capture->mode == hipStreamCaptureModeRelaxed || capture->bindsThisThread(),
            hipErrorStreamCaptureWrongThread);
    if (capture->isInvalid || !isJoined(*capture)) {
      if (capture->ownsGraph) *graph = nullptr;
      abandon(runtime, *capture);
      throw Refusal{capture->isInvalid ? hipErrorStreamCaptureInvalidated : hipErrorStreamCaptureUnjoined};
    }
    *graph = capture->graph;
    releaseStreams(runtime, capture.get());
  });
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t handle, hipStreamCaptureStatus *status, unsigned long long *id,
                                      hipGraph_t *graph, const hipGraphNode_t **dependencies, size_t *count) {
  return api([&](Runtime &runtime) {
    require(status);
    const Stream &stream = runtime.streams[handle];
    if (stream.isNull)
      for (const auto &[_, other] : runtime.streams)
        require(!other.capture || other.capture->isInvalid || !other.isBlocking(), hipErrorStreamCaptureImplicit);
    Capture *capture = stream.capture.get();
    *status = !capture             ? hipStreamCaptureStatusNone
              : capture->isInvalid ? hipStreamCaptureStatusInvalidated
                                   : hipStreamCaptureStatusActive;
    if (!capture || capture->isInvalid) return;
    if (id) *id = capture->id;
    if (graph) *graph = capture->graph;
    if (dependencies) *dependencies = capture->streamEnds[&stream].data();
    if (count) *count = capture->streamEnds[&stream].size();
  });
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  return hipStreamGetCaptureInfo(stream, status, nullptr);
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t handle, hipGraphNode_t *dependencies, size_t count,
                                              unsigned flags) {
  return graphApi([&](Runtime &runtime, Graphs &all) {
    const Stream &stream = runtime.streams[handle];
    require(stream.capture != nullptr, hipErrorIllegalState);
    Capture &capture = *stream.capture;
    require(flags <= hipStreamSetCaptureDependencies && count <= all.graphs[capture.graph].nodes.size());
    for (hipGraphNode_t node : nodesAt(dependencies, count)) all.nodeIn(capture.graph, node);
    // The caller's array may be the stream's own list.
    const NodeList given(dependencies, dependencies + count);
    NodeList &ends = capture.streamEnds[&stream];
    if (flags == hipStreamSetCaptureDependencies)
      for (hipGraphNode_t dropped : std::exchange(ends, {})) capture.toJoin.erase(dropped);
    merge(ends, given);
  });
}
