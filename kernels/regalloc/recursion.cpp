#include "kernels/check.h"

#include <algorithm>

namespace regwave::suite {
namespace {

// The reference prunes nothing, and folds all trees one level at a time.
void check(Device &device) {
  constexpr unsigned Workgroups = 4, Size = 200, Items = Workgroups * Size, Span = 3 * 3 * 3 * 3;
  std::vector<int> level = randomIntegers<int>(Items * Span, 1, -1000, 1000);
  const auto leaves = device.upload(level);
  for (; level.size() > Items; level.resize(level.size() / 3))
    for (size_t i = 0; i < level.size() / 3; ++i)
      level[i] = -std::min({level[3 * i], level[3 * i + 1], level[3 * i + 2]});
  const auto values = device.output<int>(Items);
  device.launch(Workgroups, Size, values, leaves, Span);
  expectEqual(values, level);
}

const Registration Kernel({.summary = "Alpha-beta search, which recurses under divergence"}, check);

} // namespace
} // namespace regwave::suite
