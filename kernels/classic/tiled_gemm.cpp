#include "kernels/check.h"

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Rows = 128, Columns = 192, Depth = 128, Tile = 64;
  const std::vector<float> a = randomFloats(Rows * Depth, 1), b = randomFloats(Depth * Columns, 2);
  const auto c = device.output<float>(Rows * Columns);
  device.launch({Columns / Tile, Rows / Tile}, {16, 16}, c, device.upload(a), device.upload(b), Columns, Depth);
  expectNear(c, multiply(asDoubles(a), asDoubles(b), Depth), 1e-4);
}

const Registration Kernel({.summary = "A single-precision GEMM with tiles in LDS",
                           .expectations = {exactly("regwave", "scratch_bytes", 0)}},
                          check);

} // namespace
} // namespace regwave::suite
