#include "host/runtime/order/clock.h"

#include <algorithm>

namespace regwave::hip {

void Clock::join(const Stamp &stamp) {
  if (stamp.isKnownToHost()) return;
  auto *same = std::ranges::find(stamps, stamp.queue, &Stamp::queue);
  if (same == stamps.end()) return stamps.push_back(stamp);
  same->tick = std::max(same->tick, stamp.tick);
}

void Clock::join(const Clock &other) {
  for (const Stamp &stamp : other.stamps) join(stamp);
}

bool Clock::covers(const Stamp &stamp) const {
  const auto *same = std::ranges::find(stamps, stamp.queue, &Stamp::queue);
  return stamp.isKnownToHost() || (same != stamps.end() && stamp.tick <= same->tick);
}

bool Clock::isKnownToHost() const { return std::ranges::all_of(stamps, &Stamp::isKnownToHost); }

void Clock::tellHost() const {
  for (const auto &[queue, tick] : stamps) queue->ticksKnownToHost = std::max(queue->ticksKnownToHost, tick);
}

} // namespace regwave::hip
