// Streams, and the order that ROCm's runtime puts between them: work in a device's null stream comes after all earlier
// work in its blocking streams, and theirs after its.
#pragma once

#include "host/runtime/handles.h"
#include "host/runtime/order/task.h"

namespace regwave::hip {

struct Capture;
struct Runtime;

struct Stream {
  QueueRef queue;
  unsigned flags = hipStreamDefault;
  int priority = 0;
  bool isNull = false;
  std::vector<uint32_t> computeUnitMask{};
  TaskRef last{};
  std::shared_ptr<Capture> capture{};

  unsigned device() const { return queue->device; }
  bool isBlocking() const { return !(flags & hipStreamNonBlocking); }
};

struct Event {
  unsigned flags = 0, device = 0;
  TaskRef marker{}; ///< Null until it is recorded.
  std::weak_ptr<Capture> capture{};
};

class Streams {
public:
  explicit Streams(Runtime &runtime) : runtime(runtime) {}

  /// On the current device.
  hipStream_t create(unsigned flags, int priority = 0);
  /// Waits for its work, as ROCm does.
  void destroy(hipStream_t handle);
  /// All of the device's but its null stream.
  void destroyAll(unsigned device);

  /// The special handles stand for streams of the current device. A reference lasts until the thread next waits.
  Stream &operator[](hipStream_t handle);
  Stream &nullStream(unsigned device);
  bool exists(hipStream_t handle) { return handle <= hipStreamPerThread || streams.find(handle); }

  /// What the stream's next task has to come after.
  Tasks before(const Stream &stream);
  /// Makes it the stream's last task. A stream that is being captured keeps the command instead, and gives null.
  TaskRef submit(Stream &stream, Command command, Tasks alsoAfter = {});

  /// What synchronising with the stream waits for.
  Tasks workOf(const Stream &stream);
  Tasks workOfDevice(unsigned device);
  Tasks allWork();

  auto begin() { return streams.begin(); }
  auto end() { return streams.end(); }

private:
  Stream &perThreadStream();
  Tasks lastOfEach(auto isWanted);

  Runtime &runtime;
  Handles<hipStream_t, Stream, hipErrorContextIsDestroyed> streams;
  std::map<unsigned, hipStream_t> nullStreams;
  unsigned createdCount = 0, threadCount = 0;
};

} // namespace regwave::hip
