#include "kernels/check.h"

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Bins = 256, Workgroups = 32, Size = 100'000;
  const auto bytes = randomIntegers<uint8_t>(4 * Size, 1, 0, Bins - 1);
  std::vector<uint32_t> expected(Bins);
  const auto counts = device.upload(expected);
  for (uint8_t byte : bytes) ++expected[byte];
  device.launch(Workgroups, Bins, counts, device.upload(bytes), Size, Workgroups * Bins);
  expectEqual(counts, expected);
}

const Registration Kernel({.summary = "A byte histogram with LDS and global atomics",
                           .expectations = {exactly("regwave", "scratch_bytes", 0)}},
                          check);

} // namespace
} // namespace regwave::suite
