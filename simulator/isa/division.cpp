// The helpers from which compilers build division and trigonometric argument reduction.
//
// A quotient n / d comes from Newton-Raphson steps. v_div_scale moves d and n away from the denormals, and flags the
// lanes where it moved only one of them; v_div_fmas undoes that in the last step; v_div_fixup handles the special
// values. docs/isa-errata.md says where this departs from the manual's pseudocode.
#include "simulator/isa/floats.h"
#include "simulator/isa/vector_alu.h"

namespace regwave::sim {
namespace {

template <class T> constexpr T Step = sizeof(T) == 4 ? 0x1p64 : 0x1p128;

/// Wide enough to hold a product exactly, and a result below T's normal range.
template <class T> using Wider = std::conditional_t<sizeof(T) == 4, f64, __float128>;

template <class T> bool quotientIsDenormal(T numerator, T denominator) {
  const int gap = biasedExponent(numerator) - biasedExponent(denominator);
  // A denormal numerator is up to a mantissa's width smaller than its exponent says.
  if (gap > Format<T>::MantissaBits + 1 - Format<T>::Bias) return false;
  return Wider<T>{std::abs(numerator)} < Wider<T>{std::abs(denominator)} * std::numeric_limits<T>::min();
}

template <class T>
constexpr auto scale = [](T a, T denominator, T numerator) -> Flagged<T> {
  constexpr int HugeGap = sizeof(T) == 4 ? 96 : 768, TinyExponent = sizeof(T) == 4 ? 23 : 53;
  if (isZero(numerator) || isZero(denominator)) return {invalidResult<T>(), false};
  if (biasedExponent(numerator) - biasedExponent(denominator) >= HugeGap)
    return {a == denominator ? a * Step<T> : a, true};
  if (biasedExponent(denominator) == 0) return {a * Step<T>, false};
  const bool tinyReciprocal = std::abs(denominator) > 1 / std::numeric_limits<T>::min();
  const bool tinyQuotient = quotientIsDenormal(numerator, denominator);
  if (tinyReciprocal) return {!tinyQuotient || a == denominator ? a / Step<T> : a, tinyQuotient};
  if (tinyQuotient) return {a == numerator ? a * Step<T> : a, true};
  return {biasedExponent(numerator) <= TinyExponent ? a * Step<T> : a, false};
};

template <class T>
constexpr auto lastStep = [](T a, T b, T estimate, bool wasScaled) -> T {
  if (!wasScaled) return std::fma(a, b, estimate);
  const T factor = biasedExponent(estimate) >= Format<T>::Bias ? Step<T> : 1 / Step<T>;
  return (Wider<T>{a} * b + estimate) * factor;
};

template <class T>
constexpr auto fixUp = [](T quotient, T denominator, T numerator) -> T {
  const bool negative = isNegative(denominator) != isNegative(numerator);
  if (isNan(numerator)) return quieted(numerator);
  if (isNan(denominator)) return quieted(denominator);
  if ((isZero(denominator) && isZero(numerator)) || (isInfinite(denominator) && isInfinite(numerator)))
    return invalidResult<T>();
  if (isZero(denominator) || isInfinite(numerator)) return withSign<T>(negative, Format<T>::Infinity);
  if (isInfinite(denominator) || isZero(numerator)) return withSign<T>(negative, 0);
  const int gap = biasedExponent(numerator) - biasedExponent(denominator);
  if (sizeof(T) > 2 && gap < -(Format<T>::Bias + Format<T>::MantissaBits)) return withSign<T>(negative, 0);
  return withSign<T>(negative, std::min(magnitudeBits(quotient), Format<T>::Infinity));
};

/// 53 bits of 2/pi, from `first` bits after the point.
u64 bitsOfTwoOverPi(unsigned first) {
  constexpr unsigned Known = 1201;
  static constexpr u64 Words[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                  0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                  0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                  0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                  0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000, 0};
  if (first >= Known) return 0;
  const __uint128_t window = __uint128_t{Words[first / 64]} << 64 | Words[first / 64 + 1];
  return window << first % 64 >> (128 - 53);
}

constexpr auto reductionSegment = [](f64 angle, u32 segment) {
  const int exponent = biasedExponent(angle);
  const int shift = 53 * (segment % 32) + std::max(exponent - 1077, 0);
  const int scale = -53 - shift + (exponent >= 1968 ? 128 : 0);
  // It rounds toward zero, so the bits that a denormal cannot hold are dropped first.
  const int lost = std::clamp(-1074 - scale, 0, 63);
  return std::ldexp(static_cast<f64>(bitsOfTwoOverPi(shift) >> lost << lost), scale);
};

} // namespace

void defineDivision(InstructionSet &set) {
  vector(set, "v_div_scale_f32", scale<f32>);
  vector(set, "v_div_scale_f64", scale<f64>);
  vector(set, "v_div_fmas_f32", lastStep<f32>, ImplicitVcc | KeepsDenormals);
  vector(set, "v_div_fmas_f64", lastStep<f64>, ImplicitVcc | KeepsDenormals);
  vector(set, "v_div_fixup_f16", fixUp<f16>, KeepsOtherHalf);
  vector(set, "v_div_fixup_legacy_f16", fixUp<f16>);
  vector(set, "v_div_fixup_f32", fixUp<f32>);
  vector(set, "v_div_fixup_f64", fixUp<f64>);
  vector(set, "v_trig_preop_f64", reductionSegment, Plain, QuarterRate);
}

} // namespace regwave::sim
