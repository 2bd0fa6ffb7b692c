// Streams, events, and graphs made by capturing a stream. Work has finished when its call returns, so waiting for it
// has only its arguments to check.
#include "host/launch/records.h"
#include "host/runtime/runtime.h"

#include <algorithm>
#include <bit>

using namespace regwave;
using namespace regwave::hip;

namespace {

constexpr int HighestPriority = -1, LowestPriority = 1;

double modelledSeconds(Runtime &runtime, size_t first, size_t end) {
  if (end < first) return -modelledSeconds(runtime, end, first);
  const std::span interval = std::span(runtime.timeline).subspan(first, end - first);
  recordInterval(runtime.settings.recordFile, interval);
  return modelInterval(interval, runtime.card(), runtime.card().rates);
}

} // namespace

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority) {
  return api([&](Runtime &runtime) {
    require(stream && (flags == hipStreamDefault || flags == hipStreamNonBlocking));
    *stream = runtime.streams.add({flags, std::clamp(priority, HighestPriority, LowestPriority)});
  });
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}

hipError_t hipStreamCreate(hipStream_t *stream) { return hipStreamCreateWithFlags(stream, hipStreamDefault); }

hipError_t hipStreamDestroy(hipStream_t stream) {
  return api([&](Runtime &runtime) {
    require(stream > hipStreamPerThread, hipErrorInvalidHandle);
    runtime.streams.remove(stream);
  });
}

hipError_t hipDeviceGetStreamPriorityRange(int *lowest, int *highest) {
  if (lowest) *lowest = LowestPriority;
  if (highest) *highest = HighestPriority;
  return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags) {
  return api([&](Runtime &runtime) { deref(flags) = runtime.stream(stream).flags; });
}

hipError_t hipStreamGetPriority(hipStream_t stream, int *priority) {
  return api([&](Runtime &runtime) { deref(priority) = runtime.stream(stream).priority; });
}

int hipGetStreamDeviceId(hipStream_t stream) {
  return api([&](Runtime &runtime) { runtime.stream(stream); }) == hipSuccess ? 0 : -1;
}

REGWAVE_EXPORT hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t *device) {
  return query(device, 0, [&](Runtime &runtime) { return runtime.stream(stream), 0; });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return api([&](Runtime &runtime) { require(!runtime.stream(stream).capture, hipErrorStreamCaptureUnsupported); });
}

hipError_t hipStreamQuery(hipStream_t stream) { return hipStreamSynchronize(stream); }

// Taking the runtime's lock waits for the launches of other threads.
hipError_t hipDeviceSynchronize() {
  return api([](Runtime &) {});
}

hipError_t hipStreamWaitEvent(hipStream_t handle, hipEvent_t event, unsigned flags) {
  return api([&](Runtime &runtime) {
    require(flags == 0);
    Stream &stream = runtime.stream(handle);
    if (std::shared_ptr<Capture> capture = runtime.events[event].capture.lock()) stream.capture = capture;
  });
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *data, unsigned flags) {
  return api([&](Runtime &runtime) {
    require(callback && flags == 0);
    runtime.submit(stream, [=] { callback(stream, hipSuccess, data); });
  });
}

REGWAVE_EXPORT hipError_t hipLaunchHostFunc(hipStream_t stream, void (*function)(void *), void *data) {
  return api([&](Runtime &runtime) {
    require(function);
    runtime.submit(stream, [=] { function(data); });
  });
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  return api([&](Runtime &runtime) {
    constexpr unsigned DisableSystemFence = 0x20000000;
    constexpr unsigned Releases = hipEventReleaseToDevice | hipEventReleaseToSystem | DisableSystemFence;
    constexpr unsigned Known = hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess | Releases;
    require(event && !(flags & ~Known) && std::popcount(flags & Releases) <= 1);
    require(!(flags & hipEventInterprocess) || (flags & hipEventDisableTiming));
    *event = runtime.events.add({flags});
  });
}

hipError_t hipEventCreate(hipEvent_t *event) { return hipEventCreateWithFlags(event, hipEventDefault); }

hipError_t hipEventDestroy(hipEvent_t event) {
  return api([&](Runtime &runtime) { runtime.events.remove(event); });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return api([&](Runtime &runtime) { runtime.recordEvent(event, stream); });
}

// The one flag is for graphs that others wait on, and all work here has finished when its call returns.
REGWAVE_EXPORT hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, unsigned flags) {
  return flags > 1 ? lastError() = hipErrorInvalidValue : hipEventRecord(event, stream);
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return api([&](Runtime &runtime) { require(runtime.events[event].capture.expired(), hipErrorCapturedEvent); });
}

hipError_t hipEventQuery(hipEvent_t event) { return hipEventSynchronize(event); }

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop) {
  return api([&](Runtime &runtime) {
    const Event &first = runtime.events[start], &last = runtime.events[stop];
    for (const Event *event : {&first, &last})
      require(event->recorded && !(event->flags & hipEventDisableTiming), hipErrorInvalidHandle);
    if (runtime.settings.modelEvents) {
      deref(milliseconds) = 1e3 * modelledSeconds(runtime, first.activitiesBefore, last.activitiesBefore);
      return;
    }
    deref(milliseconds) = std::chrono::duration<float, std::milli>(*last.recorded - *first.recorded).count();
    runtime.report(Status::Success, "note: the program's timers measure the simulator, not a GPU; "
                                    "`regwave time` gives modelled times");
  });
}

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode) {
  return api([&](Runtime &runtime) {
    require(handle > hipStreamPerThread, hipErrorStreamCaptureUnsupported);
    Stream &stream = runtime.stream(handle);
    require(!stream.capture, hipErrorIllegalState);
    stream.capture = std::make_shared<Capture>(Capture{handle});
  });
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  return api([&](Runtime &runtime) {
    deref(status) = runtime.stream(stream).capture ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  });
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t *graph) {
  return api([&](Runtime &runtime) {
    require(graph);
    const std::shared_ptr<Capture> capture = runtime.stream(handle).capture;
    require(capture != nullptr, hipErrorIllegalState);
    require(capture->origin == handle, hipErrorStreamCaptureUnmatched);
    for (const auto &[_, stream] : runtime.streams)
      if (stream->capture == capture) stream->capture.reset();
    if (runtime.defaultStream.capture == capture) runtime.defaultStream.capture.reset();
    *graph = runtime.graphs.add(std::move(capture->graph));
  });
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long) {
  return api([&](Runtime &runtime) {
    require(executable);
    *executable = runtime.executableGraphs.add(runtime.graphs[graph]);
  });
}

hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph, hipGraphNode_t *, char *, size_t) {
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return api([&](Runtime &runtime) {
    for (const Work &work : runtime.executableGraphs[executable]) runtime.submit(stream, work);
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return api([&](Runtime &runtime) { runtime.graphs.remove(graph); });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return api([&](Runtime &runtime) { runtime.executableGraphs.remove(executable); });
}
