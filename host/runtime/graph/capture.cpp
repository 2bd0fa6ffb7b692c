#include "host/runtime/graph/capture.h"

#include "host/runtime/runtime.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

using Graph = std::vector<Command>;

[[clang::no_destroy]] Handles<hipGraph_t, Graph> graphs;
[[clang::no_destroy]] Handles<hipGraphExec_t, Graph> executableGraphs;

} // namespace

struct hip::Capture {
  const Stream *origin;
  Graph graph{};
};

void hip::capture(Runtime &, Stream &stream, Command command) { stream.capture->graph.push_back(std::move(command)); }

bool hip::recordInCapture(Runtime &, Event &event, Stream &stream) {
  event.capture = stream.capture;
  return stream.capture != nullptr;
}

bool hip::waitInCapture(Runtime &, Stream &stream, Event &event) {
  if (!event.capture.expired()) stream.capture = event.capture.lock();
  return stream.capture != nullptr;
}

uint64_t hip::captureAllocation(Runtime &, Stream &, size_t) { throw Refusal{hipErrorStreamCaptureUnsupported}; }
void hip::captureFree(Runtime &, Stream &, uint64_t) { throw Refusal{hipErrorStreamCaptureUnsupported}; }

static void refuseDuringCapture(hipError_t code) {
  for (const auto &[_, stream] : runtime().streams) require(!stream.capture, code);
}

void hip::refuseUnsafeDuringCapture() { refuseDuringCapture(hipErrorStreamCaptureUnsupported); }
void hip::refuseImplicitDuringCapture() { refuseDuringCapture(hipErrorStreamCaptureImplicit); }
void hip::refuseDeviceWaitDuringCapture() { refuseDuringCapture(hipErrorStreamCaptureUnsupported); }

void hip::refuseWaitDuringCapture(Runtime &, Stream &stream) {
  require(!stream.capture, hipErrorStreamCaptureUnsupported);
}

void hip::refuseWaitDuringCapture(Runtime &, Event &event) { require(event.capture.expired(), hipErrorCapturedEvent); }
void hip::leaveCapture(Runtime &, Stream &stream) { stream.capture.reset(); }

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode) {
  return api([&](Runtime &runtime) {
    Stream &stream = runtime.streams[handle];
    require(!stream.isNull, hipErrorStreamCaptureUnsupported);
    require(!stream.capture, hipErrorIllegalState);
    stream.capture = std::make_shared<Capture>(Capture{&stream});
  });
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  return api([&](Runtime &runtime) {
    deref(status) = runtime.streams[stream].capture ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  });
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t *graph) {
  return api([&](Runtime &runtime) {
    require(graph);
    const std::shared_ptr<Capture> capture = runtime.streams[handle].capture;
    require(capture != nullptr, hipErrorIllegalState);
    require(capture->origin == &runtime.streams[handle], hipErrorStreamCaptureUnmatched);
    for (auto &[_, stream] : runtime.streams)
      if (stream.capture == capture) stream.capture.reset();
    *graph = graphs.add(std::move(capture->graph));
  });
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long) {
  return api([&](Runtime &) {
    require(executable);
    *executable = executableGraphs.add(graphs[graph]);
  });
}

hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph, hipGraphNode_t *, char *, size_t) {
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return api([&](Runtime &runtime) {
    for (const Command &command : Graph(executableGraphs[executable]))
      runtime.streams.submit(runtime.streams[stream], command);
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return api([&](Runtime &) { graphs.remove(graph); });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return api([&](Runtime &) { executableGraphs.remove(executable); });
}
