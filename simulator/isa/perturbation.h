// Moves the result of an approximate instruction within the error that the manuals allow, so that code which is right
// only for the correctly rounded result shows its fault. docs/simulator.md gives the rules and their reasons.
#pragma once

#include "simulator/isa/floats.h"
#include "simulator/isa/vector_alu.h"

namespace regwave::sim {

/// `perturbed` takes the launch's seed as a second source, and stands in for `function` where there is one.
void definePerturbable(InstructionSet &set, std::string_view mnemonic, const LaneFunction &function,
                       void (*perturbed)(const LaneRows &));

/// The output function of SplitMix64.
inline u64 noiseFor(u64 input, u64 seed) {
  u64 bits = input + seed * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// The half or float on the other side of `exact`, if it is less than `bound` ULP from it.
template <class T> T otherNeighbour(T nearest, f64 exact, f64 bound) {
  // It covers the error of `exact` itself.
  constexpr f64 Margin = 0x1p-20;
  const T other = fromBits<T>(toBits(nearest) + (std::abs(exact) > std::abs(f64{nearest}) ? 1 : -1));
  if (!isFinite(nearest) || isZero(nearest) || !isFinite(other) || (sizeof(T) == 4 && !isNormal(other))) return nearest;
  return std::abs(f64{other} - exact) < (bound - Margin) * std::abs(f64{other} - f64{nearest}) ? other : nearest;
}

/// Up to 2^29 ULP away, and often nearly that far. A result at or beside a number of 24 bits stays.
inline f64 withinSinglePrecision(f64 nearest, u64 noise) {
  constexpr u64 Bound = 1 << 29, Beside = 1 << 10;
  if ((toBits(nearest) + Beside) % Bound < 2 * Beside || !isFinite(nearest)) return nearest;
  const f64 ulp = std::ldexp(1.0, std::max(biasedExponent(nearest), 1) - 1075);
  const f64 steps = noise & 2 ? Bound - 4 : (noise >> 2) % (Bound - 4);
  const f64 moved = nearest + (noise & 1 ? steps : -steps) * ulp;
  return isFinite(moved) ? moved : nearest;
}

/// Division needs more of a reciprocal than that it be within 1 ULP, and the manuals promise that it works.
inline bool servesDivision(f32 a, f32 reciprocal) {
  // A step of Newton's method must round correctly.
  if (std::fma(std::fma(-a, reciprocal, 1.0f), reciprocal, reciprocal) != 1 / a) return false;
  // The estimate of 2^32 / y must not be too high for any integer y that rounds to `a`.
  const f64 largest = std::floor((f64{a} + fromBits<f32>(toBits(a) + 1)) / 2);
  return a < 0x1p24f || std::floor(reciprocal * 0x1.fffffcp31f) * largest <= 0x1p32;
}

} // namespace regwave::sim
