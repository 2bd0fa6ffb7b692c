#include "host/runtime/order/streams.h"

#include "host/runtime/graph/capture.h"
#include "host/runtime/order/per_thread.h"
#include "host/runtime/runtime.h"

#include <pthread.h>

namespace regwave::hip {
namespace {

constinit thread_local unsigned perThreadDefaults = 0;

struct ThreadStreams {
  unsigned number;
  std::map<unsigned, hipStream_t> byDevice{};
};

void endThread(void *value) {
  const std::unique_ptr<ThreadStreams> own(static_cast<ThreadStreams *>(value));
  for (const auto &[_, handle] : own->byDevice) std::ignore = hipStreamDestroy(handle);
}

/// Unlike a thread_local, its value outlives the main thread's variables, whose destructors may still use HIP.
pthread_key_t threadKey() {
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    pthread_key_create(&made, endThread);
    return made;
  }();
  return key;
}

} // namespace

PerThreadDefault::PerThreadDefault() { ++perThreadDefaults; }
PerThreadDefault::~PerThreadDefault() { --perThreadDefaults; }

hipStream_t Streams::create(unsigned flags, int priority) {
  return streams.add(
      {runtime.queues.makeQueue("stream " + std::to_string(++createdCount), currentDevice()), flags, priority});
}

void Streams::destroy(hipStream_t handle) {
  const TaskRef last = streams[handle].last;
  streams.remove(handle);
  runtime.queues.wait({last});
}

void Streams::destroyAll(unsigned device) {
  streams.removeIf([&](const Stream &stream) { return stream.device() == device && !stream.isNull; });
}

Stream &Streams::operator[](hipStream_t handle) {
  // The null handle, hipStreamLegacy and hipStreamPerThread are 0, 1 and 2.
  if (handle > hipStreamPerThread) return streams[handle];
  return handle == hipStreamPerThread || perThreadDefaults ? perThreadStream() : nullStream(currentDevice());
}

Stream &Streams::nullStream(unsigned device) {
  hipStream_t &handle = nullStreams[device];
  if (!handle) handle = streams.add({.queue = runtime.queues.makeQueue("the null stream", device), .isNull = true});
  return streams[handle];
}

Stream &Streams::perThreadStream() {
  auto *own = static_cast<ThreadStreams *>(pthread_getspecific(threadKey()));
  if (!own) pthread_setspecific(threadKey(), own = new ThreadStreams{++threadCount});
  hipStream_t &handle = own->byDevice[currentDevice()];
  // Resetting the device destroys it.
  if (!streams.find(handle))
    handle =
        streams.add({runtime.queues.makeQueue("per-thread stream " + std::to_string(own->number), currentDevice())});
  return streams[handle];
}

Tasks Streams::lastOfEach(auto isWanted) {
  Tasks tasks;
  for (const auto &[_, stream] : streams)
    if (stream.last && isWanted(stream)) tasks.push_back(stream.last);
  return tasks;
}

Tasks Streams::workOf(const Stream &stream) {
  if (!stream.isNull) return {stream.last};
  return lastOfEach([&](const Stream &other) { return other.device() == stream.device() && other.isBlocking(); });
}

Tasks Streams::workOfDevice(unsigned device) {
  return lastOfEach([&](const Stream &stream) { return stream.device() == device; });
}

Tasks Streams::allWork() {
  return lastOfEach([](const Stream &) { return true; });
}

Tasks Streams::before(const Stream &stream) {
  Tasks tasks = workOf(stream);
  if (!stream.isNull && stream.isBlocking()) tasks.push_back(nullStream(stream.device()).last);
  return tasks;
}

TaskRef Streams::submit(Stream &stream, Command command, Tasks alsoAfter) {
  if (stream.capture && capture(runtime, stream, command)) return nullptr;
  alsoAfter.append(before(stream));
  const auto *launch = std::get_if<KernelLaunch>(&command);
  // ROCm gives a device's cooperative launches one queue, so that each has the whole GPU.
  TaskRef *cooperative = launch && launch->isCooperative ? &runtime.devices[stream.device()].lastCooperative : nullptr;
  if (cooperative) alsoAfter.push_back(*cooperative);

  const TaskRef task = runtime.queues.add(std::move(command), stream.queue, std::move(alsoAfter), CallSite::ofCall());
  stream.last = task;
  if (cooperative) *cooperative = task;
  runtime.queues.start(task);
  return task;
}

} // namespace regwave::hip
