#include "kernels/check.h"

namespace regwave::suite {
namespace {

// The reference multiplies by the dense form of A.
void check(Device &device) {
  constexpr unsigned Rows = 96, Columns = 128, Depth = 256, Groups = Rows * Depth / 4;
  constexpr unsigned Pairs[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
  const auto kept = randomIntegers<int8_t>(2 * Groups, 1, -128, 127),
             b = randomIntegers<int8_t>(Depth * Columns, 2, -128, 127);
  const auto pairs = randomIntegers<unsigned>(Groups, 3, 0, 5);

  std::vector<double> dense(Rows * Depth);
  std::vector<uint16_t> positions(Groups / 4);
  for (unsigned i = 0; i < kept.size(); ++i) {
    const unsigned position = Pairs[pairs[i / 2]][i % 2];
    dense[i / 2 * 4 + position] = kept[i];
    positions[i / 8] |= position << 2 * (i % 8);
  }
  const auto c = device.output<int32_t>(Rows * Columns);
  device.launch({Columns / 64, Rows / 16}, 64, c, device.upload(kept), device.upload(positions),
                device.upload(transposed(b, Depth)), Columns, Depth);
  expectNear(c, multiply(dense, asDoubles(b), Depth), 0);
}

const Registration Kernel({.summary = "A 2:4 sparse 8-bit GEMM with SMFMAC",
                           .targets = {"gfx942", "gfx950"},
                           .expectations = {exactly("regwave", "agprs", 0), exactly("regwave", "scratch_bytes", 0)}},
                          check);

} // namespace
} // namespace regwave::suite
