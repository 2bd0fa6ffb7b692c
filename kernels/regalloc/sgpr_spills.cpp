#include "kernels/check.h"

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Workgroups = 3, Size = 200, Words = 120, Lag = 37, Rounds = 12;
  const std::vector<uint32_t> seeds = randomWords(Workgroups * Words, 1);
  std::vector<uint32_t> expected(Workgroups * Size);
  for (uint32_t item = 0; item < expected.size(); ++item) {
    // The generator as one growing sequence, where the kernel has a ring.
    std::vector<uint32_t> sequence(seeds.begin() + item / Size * Words, seeds.begin() + (item / Size + 1) * Words);
    uint32_t hash = item;
    for (unsigned round = 0; round < Rounds; ++round) {
      const bool skips = hash >> round & 1;
      for (unsigned n = round * Words; n < (round + 1) * Words; ++n) {
        sequence.push_back(sequence[n] + sequence[n + Lag] / 2);
        if (!skips) hash = (hash ^ sequence.back()) + hash / 128;
      }
    }
    expected[item] = hash;
  }
  const auto out = device.output<uint32_t>(expected.size());
  device.launch(Workgroups, Size, out, device.upload(seeds), Rounds);
  expectEqual(out, expected);
}

const Registration Kernel({.summary = "120 uniform values, which spill into the lanes of VGPRs",
                           .expectations = {atLeast("stock", "sgpr_spills", 1)}},
                          check);

} // namespace
} // namespace regwave::suite
