// Picks the code to run from a binary that may hold several targets.
#pragma once

#include "target/fat_binary.h"
#include "target/gpu.h"

namespace regwave {

/// The image for `wanted`, or without one the first that can be simulated. Throws, naming what `origin` holds, if
/// there is none.
const DeviceImage &chooseImage(const std::vector<DeviceImage> &images, const Gpu *wanted, const std::string &origin);

} // namespace regwave
