// Floating-point arithmetic in half, single and double precision.
#include "simulator/isa/floats.h"
#include "simulator/isa/vector_alu.h"

#include <numbers>

namespace regwave::sim {
namespace {

template <class T> constexpr auto add = [](T a, T b) -> T { return a + b; };
template <class T> constexpr auto multiply = [](T a, T b) -> T { return a * b; };
template <class T> constexpr auto multiplyAdd = [](T a, T b, T c) { return fusedMultiplyAdd(a, b, c); };
template <class T> constexpr auto minimum = [](T a, T b, Mode m) { return extreme<false>(a, b, m.has(Mode::Ieee)); };
template <class T> constexpr auto maximum = [](T a, T b, Mode m) { return extreme<true>(a, b, m.has(Mode::Ieee)); };
template <class T>
constexpr auto minimum3 = [](T a, T b, T c, Mode m) { return minimum<T>(minimum<T>(a, b, m), c, m); };
template <class T>
constexpr auto maximum3 = [](T a, T b, T c, Mode m) { return maximum<T>(maximum<T>(a, b, m), c, m); };
template <class T>
constexpr auto median = [](T a, T b, T c, Mode mode) {
  if (isNan(a) || isNan(b) || isNan(c)) return minimum3<T>(a, b, c, mode);
  const T largest = maximum3<T>(a, b, c, mode);
  return maximum<T>(largest == a ? b : a, largest == a || largest == b ? c : b, mode);
};

/// IEEE 754-2019's minimum and maximum, in which any NaN wins.
template <class T, bool Greater>
constexpr auto strict = [](T a, T b) {
  if (isSignalling(b) && !isSignalling(a)) return quieted(b);
  return isNan(a) ? quieted(a) : isNan(b) ? b : extreme<Greater>(a, b, false);
};
template <class T, bool First, bool Second>
constexpr auto strictTwice = [](T a, T b, T c) { return strict<T, Second>(strict<T, First>(a, b), c); };

/// Rounds the product, and has no denormals.
template <class T>
constexpr auto unfusedMultiplyAdd =
    [](T a, T b, T c) { return flushed(add<T>(flushed(multiply<T>(flushed(a), flushed(b))), flushed(c))); };

// Direct3D 9's rule: zero times anything is zero.
constexpr auto legacyFused = [](f32 a, f32 b, f32 c) { return a == 0 || b == 0 ? c : std::fma(a, b, c); };
constexpr auto legacyUnfused = [](f32 a, f32 b, f32 c) {
  return flushed(a) == 0 || flushed(b) == 0 ? 0 + flushed(c) : unfusedMultiplyAdd<f32>(a, b, c);
};

template <class T> using Exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;

template <class T> T scaled(T a, i32 exponent) {
  if constexpr (sizeof(T) == 8) return std::ldexp(a, exponent);
  // The product is exact in double precision, so it is rounded once.
  const f64 product = f64{a} * fromBits<f64>(static_cast<u64>(std::clamp(exponent, -400, 400) + 1023) << 52);
  if constexpr (sizeof(T) == 2) return toHalf(product);
  return static_cast<T>(product);
}

template <class T> std::pair<T, int> splitExponent(T a) {
  int exponent = 0;
  const T mantissa = isFinite(a) ? static_cast<T>(std::frexp(Native<T>{a}, &exponent)) : a;
  return {mantissa, exponent};
}

template <class T> void defineForEveryPrecision(InstructionSet &set) {
  using N = Native<T>;
  const std::string type = "_f" + std::to_string(Width<T>);
  vector(set, "v_add" + type, add<T>);
  vector(set, "v_mul" + type, multiply<T>);
  vector(set, "v_fma" + type, multiplyAdd<T>, sizeof(T) == 2 ? KeepsOtherHalf : Plain);
  vector(set, "v_fmac" + type, multiplyAdd<T>, Accumulates);
  vector(set, "v_min" + type, minimum<T>);
  vector(set, "v_max" + type, maximum<T>);
  vector(set, "v_minimum" + type, strict<T, false>);
  vector(set, "v_maximum" + type, strict<T, true>);
  vector(set, "v_trunc" + type, [](T a) -> T { return std::trunc(N{a}); });
  vector(set, "v_ceil" + type, [](T a) -> T { return std::ceil(N{a}); });
  vector(set, "v_floor" + type, [](T a) -> T { return std::floor(N{a}); });
  vector(set, "v_rndne" + type, [](T a) -> T { return __builtin_elementwise_roundeven(N{a}); });
  vector(set, "v_fract" + type, [](T a) {
    const T fraction = N{a} - std::floor(N{a});
    return fraction >= T(1) ? fromBits<T>(toBits(T(1)) - 1)
                            : withSign<T>(isNan(fraction) && isNegative(fraction), magnitudeBits(fraction));
  });
  vector(set, "v_ldexp" + type, [](T a, Exponent<T> exponent) { return scaled(a, exponent); });
  vector(set, "v_frexp_mant" + type, [](T a) { return splitExponent(a).first; });
  vector(set, "v_frexp_exp_i" + std::to_string(Width<Exponent<T>>) + type,
         [](T a) -> Exponent<T> { return splitExponent(a).second; });
}

/// The correctly rounded result stands in for the hardware's approximation. Single precision has no denormals.
template <class T, class Function> void defineApproximate(InstructionSet &set, const std::string &name, Function) {
  constexpr auto meaning = [](T a) -> T {
    if constexpr (sizeof(T) == 2)
      return toHalf(Function{}(f64{a}));
    else if constexpr (sizeof(T) == 4)
      return flushed(static_cast<f32>(Function{}(f64{flushed(a)})));
    else
      return Function{}(a);
  };
  vector(set, name + "_f" + std::to_string(Width<T>), meaning, Plain, Transcendental);
}

/// The angle is in turns. Folding it into the first quarter keeps the zeros exact.
f64 sineOfTurns(f64 turns) {
  if (turns == 0) return turns;
  const f64 nearest = turns - __builtin_elementwise_roundeven(turns);
  const f64 folded = std::abs(nearest) > 0.25 ? std::copysign(0.5, nearest) - nearest : nearest;
  return std::sin(2 * std::numbers::pi * folded);
}

constexpr auto reciprocal = [](f64 a) { return 1 / a; };

template <class T> void defineRoots(InstructionSet &set) {
  defineApproximate<T>(set, "v_rcp", reciprocal);
  defineApproximate<T>(set, "v_sqrt", [](f64 a) { return std::sqrt(a); });
  defineApproximate<T>(set, "v_rsq", [](f64 a) { return 1 / std::sqrt(a); });
}

template <class T> void defineBelowDouble(InstructionSet &set) {
  constexpr unsigned ThreeSources = sizeof(T) == 2 ? KeepsOtherHalf : Plain;
  const std::string type = "_f" + std::to_string(Width<T>);
  vector(set, "v_sub" + type, [](T a, T b) -> T { return a - b; });
  vector(set, "v_subrev" + type, [](T a, T b) -> T { return b - a; });
  vector(set, "v_min3" + type, minimum3<T>, ThreeSources);
  vector(set, "v_max3" + type, maximum3<T>, ThreeSources);
  vector(set, "v_med3" + type, median<T>, ThreeSources);
  vector(set, "v_minmax" + type, [](T a, T b, T c, Mode m) { return maximum<T>(minimum<T>(a, b, m), c, m); });
  vector(set, "v_maxmin" + type, [](T a, T b, T c, Mode m) { return minimum<T>(maximum<T>(a, b, m), c, m); });
  vector(set, "v_minimum3" + type, strictTwice<T, false, false>);
  vector(set, "v_maximum3" + type, strictTwice<T, true, true>);
  vector(set, "v_minimummaximum" + type, strictTwice<T, false, true>);
  vector(set, "v_maximumminimum" + type, strictTwice<T, true, false>);
  // Assembly writes the constant of these forms where it stands in the sum.
  vector(set, "v_fmamk" + type, multiplyAdd<T>);
  vector(set, "v_fmaak" + type, multiplyAdd<T>);
  vector(set, "v_madmk" + type, unfusedMultiplyAdd<T>);
  vector(set, "v_madak" + type, unfusedMultiplyAdd<T>);
  vector(set, "v_mad" + type, unfusedMultiplyAdd<T>, ThreeSources);
  vector(set, "v_mac" + type, unfusedMultiplyAdd<T>, Accumulates);
  vector(set, "v_pk_add" + type, add<T>, Packed);
  vector(set, "v_pk_mul" + type, multiply<T>, Packed);
  vector(set, "v_pk_fma" + type, multiplyAdd<T>, Packed);
  defineApproximate<T>(set, "v_exp", [](f64 a) { return std::exp2(a); });
  defineApproximate<T>(set, "v_log", [](f64 a) { return a < 0 ? invalidResult<f64>() : std::log2(a); });
  defineApproximate<T>(set, "v_sin", [](f64 a) { return sineOfTurns(a); });
  defineApproximate<T>(set, "v_cos", [](f64 a) { return sineOfTurns(a - std::trunc(a) + 0.25); });
}

} // namespace

void defineVectorFloat(InstructionSet &set) {
  defineForEveryPrecision<f16>(set);
  defineForEveryPrecision<f32>(set);
  defineForEveryPrecision<f64>(set);
  defineRoots<f16>(set);
  defineRoots<f32>(set);
  defineRoots<f64>(set);
  defineBelowDouble<f16>(set);
  defineBelowDouble<f32>(set);
  defineApproximate<f32>(set, "v_rcp_iflag", reciprocal);

  vector(set, "v_mad_legacy_f16", unfusedMultiplyAdd<f16>);
  vector(set, "v_mad_legacy_f32", legacyUnfused);
  vector(set, "v_mac_legacy_f32", legacyUnfused, Accumulates);
  vector(set, "v_fma_legacy_f32", legacyFused);
  vector(set, "v_fmac_legacy_f32", legacyFused, Accumulates);
  vector(set, "v_fma_legacy_f16", multiplyAdd<f16>);
  vector(set, "v_mul_legacy_f32", [](f32 a, f32 b) { return a == 0 || b == 0 ? 0 : a * b; });

  vector(set, "v_pk_min_f16", minimum<f16>, Packed);
  vector(set, "v_pk_max_f16", maximum<f16>, Packed);
  vector(set, "v_pk_minimum_f16", strict<f16, false>, Packed);
  vector(set, "v_pk_maximum_f16", strict<f16, true>, Packed);
  vector(set, "v_pk_minimum3_f16", strictTwice<f16, false, false>, Packed);
  vector(set, "v_pk_maximum3_f16", strictTwice<f16, true, true>, Packed);
  vector(set, "v_pk_fmac_f16", multiplyAdd<f16>, Packed | Accumulates);
  constexpr auto multiplyAddToHalf = [](f32 a, f32 b, f32 c) -> f16 { return std::fma(a, b, c); };
  vector(set, "v_fma_mix_f32", multiplyAdd<f32>, Mixed);
  vector(set, "v_fma_mixlo_f16", multiplyAddToHalf, Mixed);
  vector(set, "v_fma_mixhi_f16", multiplyAddToHalf, Mixed | HighHalf);
}

} // namespace regwave::sim
