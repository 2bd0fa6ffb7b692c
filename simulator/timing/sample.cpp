#include "simulator/timing/sample.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace regwave::sim {

Sample::Sample(uint64_t workgroups, unsigned dies, uint64_t limit) : dies(dies) {
  if (workgroups <= limit) {
    chosen.resize(workgroups);
    std::iota(chosen.begin(), chosen.end(), 0);
    return;
  }
  const uint64_t clusters = (limit + ClusterSize - 1) / ClusterSize, span = ClusterSize * dies;
  for (uint64_t cluster = 0; cluster < clusters; ++cluster) {
    // One from each equal part of the grid, at a place that keeps out of step with the grid's rows.
    const double place = cluster + std::fmod(0.5 + cluster * std::numbers::phi, 1);
    const uint64_t near = std::min<uint64_t>(place / clusters * workgroups, workgroups - 1);
    const uint64_t first = near / span * span + near % dies, end = std::min(first + span, workgroups);
    for (uint64_t number = first; number < end && chosen.size() < limit; number += dies) chosen.push_back(number);
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
}

bool Sample::contains(uint64_t number) const { return std::ranges::binary_search(chosen, number); }

} // namespace regwave::sim
