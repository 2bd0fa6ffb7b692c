// Each work-item finds the median of its window from a histogram. The bin that a sample hits differs in every lane.
#include "kernels/device_code.h"

constexpr unsigned Levels = 64;

extern "C" __global__ __launch_bounds__(256) void median_filter(uint8_t *__restrict__ medians,
                                                                const uint8_t *__restrict__ samples, unsigned window) {
  const unsigned item = globalIndex();
  REGWAVE_VGPR uint32_t bins[Levels];
  for (unsigned level = 0; level < Levels; ++level) bins[level] = 0;
  for (unsigned i = 0; i < window; ++i) ++bins[samples[item + i] % Levels];
  unsigned median = 0;
  for (unsigned seen = bins[0]; 2 * seen < window; seen += bins[median]) ++median;
  medians[item] = median;
}
