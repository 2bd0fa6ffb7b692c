// The happens-before relation, as vector clocks.
//
// Work in one queue is in order, and each piece of it has the queue's next tick. A clock holds, for each queue, the
// last tick that is ordered before some point. The host has one clock for all its threads, because the locks and joins
// that order those cannot be seen from here. It is kept in the queues, and other clocks leave out what it covers.
#pragma once

#include "llvm/ADT/SmallVector.h"

#include <memory>
#include <string>

namespace regwave::hip {

/// A stream, or a branch of a graph.
struct Queue {
  std::string name; ///< Such as "stream 2".
  unsigned device = 0;
  uint64_t ticks = 0, ticksKnownToHost = 0;
};

using QueueRef = std::shared_ptr<Queue>;

struct Stamp {
  QueueRef queue;
  uint64_t tick = 0;

  bool isKnownToHost() const { return tick <= queue->ticksKnownToHost; }
};

class Clock {
public:
  void join(const Stamp &stamp);
  void join(const Clock &other);

  bool covers(const Stamp &stamp) const;
  bool isKnownToHost() const;
  /// Joins this into the host's clock.
  void tellHost() const;

private:
  llvm::SmallVector<Stamp, 1> stamps;
};

} // namespace regwave::hip
