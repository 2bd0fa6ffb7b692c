// What the device does between two events, and how long that would take on a card.
#pragma once

#include "simulator/timing/model.h"

#include <vector>

namespace regwave {

struct Activity {
  enum Kind { Launch, HostCopy, DeviceMove };

  Kind kind = Launch;
  double bytes = 0;
  sim::Profile profile{};
  double repeats = 1;
};

using Interval = std::vector<Activity>;

/// Activities take turns: streams are not modelled as overlapping.
double modelInterval(std::span<const Activity> interval, const Card &card, const Rates &rates);

} // namespace regwave
