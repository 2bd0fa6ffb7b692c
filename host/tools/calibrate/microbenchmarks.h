// Measures the bundled microbenchmarks on a GPU.
#pragma once

#include "host/tools/calibrate/timings.h"
#include "target/gpu.h"

namespace regwave {

/// Throws if the system's HIP runtime has no GPU of that kind.
std::vector<Timing> measureMicrobenchmarks(const Gpu &gpu, const std::string &filter);

} // namespace regwave
