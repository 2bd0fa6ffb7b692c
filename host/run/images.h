// Picks the code to run from a binary that may hold several targets.
#pragma once

#include "target/fat_binary.h"
#include "target/gpu.h"

namespace regwave {

struct ChosenImage {
  const DeviceImage &image;
  const Gpu &gpu;
};

/// The best image for `wanted`, or without one for the first target that can be simulated. Throws, naming what
/// `origin` holds, if there is none.
ChosenImage chooseImage(const std::vector<DeviceImage> &images, const Gpu *wanted, const std::string &origin);

} // namespace regwave
