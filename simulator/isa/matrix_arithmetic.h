// How the matrix cores round a sum of products. MMA-Sim (Microsoft) published the CDNA3 rule that this follows.
#pragma once

#include "simulator/isa/floats.h"

namespace regwave::sim {

/// A factor, with the exponent that it has in its own format: denormals are not normalised.
struct Factor {
  f32 value;
  int exponent;

  static Factor of(f32 value, int minExponent) {
    return {value, value == 0 ? -126 : std::max(biasedExponent(value) - 127, minExponent)};
  }
};

/// Adds one group of products to `c` with a single rounding. Each product is first cut to 24 bits below the largest
/// one's exponent. With `Interleaved`, as for 8-bit floats, the even and the odd products are summed apart.
template <unsigned Count, bool Interleaved> f32 addFusedGroup(const Factor *a, const Factor *b, f32 c) {
  constexpr unsigned Sums = Interleaved ? 2 : 1;
  auto power = [](int exponent) { return fromBits<f64>(static_cast<u64>(exponent + 1023) << 52); };
  auto floorTo = [&](f64 value, int exponent) { return std::floor(value * power(-exponent)) * power(exponent); };

  std::array<f64, Count> products;
  std::array<int, Sums> tops;
  tops.fill(-252);
  f32 special = isFinite(c) ? 0 : c;
  for (unsigned k = 0; k < Count; ++k) {
    products[k] = f64{a[k].value} * b[k].value;
    tops[k % Sums] = std::max(tops[k % Sums], a[k].exponent + b[k].exponent);
    if (!(std::abs(products[k]) < 0x1p128)) special += static_cast<f32>(products[k]);
  }
  if (special != 0) return special;

  const int top = std::ranges::max(tops);
  f64 sum = 0;
  for (unsigned first = 0; first < Sums; ++first) {
    f64 units = 0;
    for (unsigned k = first; k < Count; k += Sums) units += std::trunc(products[k] * power(24 - tops[first]));
    sum += floorTo(units * power(tops[first] - 24), top - 24);
  }
  const int cExponent = Factor::of(c, -126).exponent, overall = std::max(top, cExponent);
  const f64 addend = Interleaved && cExponent < overall - 25 ? 0 : floorTo(c, overall - 24);
  return static_cast<f32>(floorTo(sum, overall - 31) + addend);
}

} // namespace regwave::sim
