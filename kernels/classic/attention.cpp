#include "kernels/check.h"

#include <cmath>

namespace regwave::suite {
namespace {

void check(Device &device) {
  constexpr unsigned Heads = 3, Length = 192, Width = 16, Size = Heads * Length * Width;
  const std::vector<float> queries = randomFloats(Size, 1), keys = randomFloats(Size, 2),
                           values = randomFloats(Size, 3);

  std::vector<double> expected(Size);
  for (unsigned row = 0; row < Heads * Length; ++row) {
    double total = 0;
    for (unsigned other = row - row % Length; other <= row; ++other) {
      double score = 0;
      for (unsigned i = 0; i < Width; ++i) score += double{queries[row * Width + i]} * keys[other * Width + i];
      const double weight = std::exp(score / std::sqrt(Width));
      for (unsigned i = 0; i < Width; ++i) expected[row * Width + i] += weight * values[other * Width + i];
      total += weight;
    }
    for (unsigned i = 0; i < Width; ++i) expected[row * Width + i] /= total;
  }
  const auto out = device.output<float>(Size);
  device.launch({Length / 64, Heads}, 64, out, device.upload(queries), device.upload(keys), device.upload(values),
                Length);
  expectNear(out, expected, 1e-5);
}

const Registration Kernel({.summary = "Causal attention with an online softmax",
                           .expectations = {exactly("regwave", "scratch_bytes", 0)}},
                          check);

} // namespace
} // namespace regwave::suite
