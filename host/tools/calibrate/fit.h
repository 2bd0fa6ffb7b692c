// Fits a card's rates to measured times.
#pragma once

#include "host/launch/interval.h"

namespace regwave {

struct Observation {
  std::string group;
  double measuredSeconds = 0;
  Interval interval; ///< What the simulator saw the device do in that time.
};

/// Starts from the card's unfitted rates, and leaves alone those that the observations say nothing about.
Rates fitRates(const Card &card, std::span<const Observation> observations);

/// The modelled seconds of each observation, under rates fitted to the other groups alone.
std::vector<double> predictLeftOut(const Card &card, std::span<const Observation> observations);

} // namespace regwave
