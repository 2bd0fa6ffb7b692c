#include "host/launch/interval.h"

namespace regwave {

double modelInterval(std::span<const Activity> interval, const Card &card, const Rates &rates) {
  double seconds = rates.eventMicroseconds * 1e-6;
  for (const auto &[kind, bytes, profile, repeats] : interval)
    seconds += repeats * (kind == Activity::Launch     ? sim::totalOf(sim::modelLaunch(profile, card, rates))
                          : kind == Activity::HostCopy ? sim::modelCopy(bytes, rates)
                                                       : sim::modelDeviceMove(bytes, rates));
  return seconds;
}

} // namespace regwave
