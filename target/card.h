// The product that stands for each GPU in device properties and in the timing model.
#pragma once

#include "target/gpu.h"

namespace regwave {

/// Nominal peak figures.
struct Card {
  std::string_view gpu;
  unsigned computeUnits, clockMhz;
  unsigned memoryClockMhz, memoryBusBits, gigabytesPerSecond;
  unsigned l2Mebibytes;
};

const Card &cardOf(const Gpu &gpu);

} // namespace regwave
