// Which workgroups stand for a grid. They come in clusters that run side by side on one die, because neighbours
// share lines in its L2 cache.
#pragma once

#include <cstdint>
#include <vector>

namespace regwave::sim {

class Sample {
public:
  static constexpr unsigned ClusterSize = 8, MaxWorkgroups = 512;

  /// At most `limit` workgroups, and all of them if the grid has no more.
  Sample(uint64_t workgroups, unsigned dies, uint64_t limit = MaxWorkgroups);

  /// In increasing order.
  const std::vector<uint64_t> &numbers() const { return chosen; }
  bool contains(uint64_t number) const;
  uint64_t clusterOf(uint64_t number) const { return number / (ClusterSize * dies) * dies + number % dies; }

private:
  unsigned dies;
  std::vector<uint64_t> chosen;
};

} // namespace regwave::sim
