#include "kernels/check.h"

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Items = 2048, MaxSteps = 24, Row = 16;
  const auto steps = randomIntegers<uint32_t>(Items, 1, 0, MaxSteps);
  std::vector<uint32_t> expected = randomWords(Items, 2), sums(Items);
  const auto values = device.upload(expected);
  for (unsigned step = 0; step < MaxSteps; ++step)
    // Downwards, so that each item sees the lower ones as they were before this step.
    for (unsigned item = Items; item-- > 0;) {
      if (step >= steps[item]) continue;
      auto below = [&](unsigned distance, const std::vector<uint32_t> &from) {
        return item % Row >= distance && step < steps[item - distance] ? from[item - distance] : 0;
      };
      sums[item] += below(1, expected) + 3 * below(2, expected) + below(5, sums);
      expected[item] = expected[item] * 33 ^ sums[item];
    }
  device.launch(Items / 256, 256, values, device.upload(steps));
  expectEqual(values, expected);
}

const Registration Kernel({.summary = "Cross-lane sums in whole-wave mode, inside a divergent loop"}, check);

} // namespace
} // namespace regwave::suite
