#include "kernels/check.h"

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Rows = 128, Columns = 192, Depth = 128, Tile = 64;
  auto halves = [](const std::vector<float> &values) { return std::vector<_Float16>(values.begin(), values.end()); };
  const std::vector<_Float16> a = halves(randomFloats(Rows * Depth, 1)), b = halves(randomFloats(Depth * Columns, 2));
  const auto c = device.output<float>(Rows * Columns);
  device.launch({Columns / Tile, Rows / Tile}, 64, c, device.upload(a), device.upload(transposed(b, Depth)), Columns,
                Depth);
  expectNear(c, multiply(asDoubles(a), asDoubles(b), Depth), 1e-4);
}

const Registration Kernel({.summary = "A half-precision GEMM with MFMA",
                           .targets = {"gfx90a", "gfx942", "gfx950"},
                           .expectations = {exactly("regwave", "agprs", 0), exactly("regwave", "scratch_bytes", 0)}},
                          check);

} // namespace
} // namespace regwave::suite
