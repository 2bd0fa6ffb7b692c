#include "kernels/check.h"

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr int Side = 64, Planes = 24;
  constexpr double Rate = 0.1;
  const std::vector<double> heat = asDoubles(randomFloats(Side * Side * Planes, 1));
  auto at = [&](int x, int y, int z) {
    return heat[((z + Planes) % Planes * Side + (y + Side) % Side) * Side + (x + Side) % Side];
  };

  std::vector<double> expected(heat.size());
  for (int i = 0; i < Side * Side * Planes; ++i) {
    const int x = i % Side, y = i / Side % Side, z = i / Side / Side;
    expected[i] = (1 - 6 * Rate) * heat[i];
    for (int step : {-1, 1}) expected[i] += Rate * (at(x + step, y, z) + at(x, y + step, z) + at(x, y, z + step));
  }
  const auto next = device.output<double>(heat.size());
  device.launch({Side / 16, Side / 16}, {16, 16}, next, device.upload(heat), Side, Planes, Rate);
  expectNear(next, expected, 1e-14);
}

const Registration Kernel({.summary = "A 7-point stencil in double precision, with halos in LDS",
                           .expectations = {exactly("regwave", "scratch_bytes", 0)}},
                          check);

} // namespace
} // namespace regwave::suite
