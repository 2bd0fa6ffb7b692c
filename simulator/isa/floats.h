// Floating-point rules that several families share. They work on bits, so that they vectorise and treat half
// precision like the other formats.
#pragma once

#include "simulator/isa/values.h"

#include <cmath>

namespace regwave::sim {

template <class T> struct Format {
  using Bits = BitsOf<T>;
  static constexpr int MantissaBits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;
  static constexpr int MaxExponent = (1 << (Width<T> - 1 - MantissaBits)) - 1; ///< Biased, as in an infinity.
  static constexpr int Bias = MaxExponent / 2;
  static constexpr Bits Sign = Bits{1} << (Width<T> - 1);
  static constexpr Bits Infinity = Bits{MaxExponent} << MantissaBits;
  static constexpr Bits Quiet = Bits{1} << (MantissaBits - 1);
};

/// The type that the host computes in. Float has enough bits to round a half's +, *, / and root correctly.
template <class T> using Native = std::conditional_t<sizeof(T) == 2, f32, T>;

template <class T> BitsOf<T> magnitudeBits(T a) { return toBits(a) & ~Format<T>::Sign; }
template <class T> int biasedExponent(T a) { return magnitudeBits(a) >> Format<T>::MantissaBits; }
template <class T> bool isNegative(T a) { return toBits(a) & Format<T>::Sign; }
template <class T> bool isZero(T a) { return magnitudeBits(a) == 0; }
template <class T> bool isInfinite(T a) { return magnitudeBits(a) == Format<T>::Infinity; }
template <class T> bool isFinite(T a) { return magnitudeBits(a) < Format<T>::Infinity; }
template <class T> bool isNan(T a) { return magnitudeBits(a) > Format<T>::Infinity; }
template <class T> bool isSignalling(T a) { return isNan(a) && !(toBits(a) & Format<T>::Quiet); }

template <class T> T quieted(T a) { return fromBits<T>(toBits(a) | Format<T>::Quiet); }
template <class T> T invalidResult() { return fromBits<T>(Format<T>::Sign | Format<T>::Infinity | Format<T>::Quiet); }
template <class T> T withSign(bool negative, BitsOf<T> magnitude) {
  return fromBits<T>(magnitude | (negative ? Format<T>::Sign : 0));
}
template <class T> T flushed(T a) { return biasedExponent(a) == 0 ? withSign<T>(isNegative(a), 0) : a; }

/// Rounds once. The bits that a float cannot hold are folded into its last one, which keeps ties apart.
inline f16 toHalf(f64 a) {
  constexpr u64 Lost = (u64{1} << 29) - 1;
  const u64 bits = toBits(a);
  return static_cast<f16>(static_cast<f32>(fromBits<f64>((bits | ((bits & Lost) + Lost)) & ~Lost)));
}

template <class T> T fusedMultiplyAdd(T a, T b, T c) {
  if constexpr (sizeof(T) == 2)
    return toHalf(f64{f32{a}} * f32{b} + f32{c});
  else
    return std::fma(a, b, c);
}

/// A quiet NaN loses to a number, and -0 is below +0. In IEEE mode a signalling NaN wins, and is quieted.
template <bool Greater, class T> T extreme(T a, T b, bool ieee) {
  if (ieee && isSignalling(a)) return quieted(a);
  if (ieee && isSignalling(b)) return quieted(b);
  if (isNan(a)) return b;
  if (isNan(b)) return a;
  if (a == b) return isNegative(a) == Greater ? b : a;
  return (a > b) == Greater ? a : b;
}

/// bfloat16 is the top half of a float.
inline f32 fromBfloat(u16 bits) { return fromBits<f32>(u32{bits} << 16); }
inline u16 toBfloat(f32 a) {
  const u32 bits = toBits(a);
  return (isNan(a) ? toBits(quieted(a)) : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/// 8-bit floats. CDNA3's have no infinity and no -0, and 0x80 is their NaN. Later GPUs have the Open Compute
/// Project's, whose bias is one less: E5M2 is like IEEE's formats, and E4M3 has no infinity and 0x7f for NaN.
template <int MantissaBits, bool IsOcp> struct Float8 {
  static constexpr int Bias = (1 << (6 - MantissaBits)) - IsOcp, MinExponent = 1 - Bias;
  static constexpr bool HasInfinity = IsOcp && MantissaBits == 2;
  static constexpr u8 Largest = !IsOcp ? 0x7f : HasInfinity ? 0x7b : 0x7e, Nan = IsOcp ? 0x7f : 0x80;

  static f32 decode(u8 bits) {
    const u32 magnitude = bits & 0x7f;
    if (HasInfinity && magnitude == Largest + 1) return withSign<f32>(bits >> 7, Format<f32>::Infinity);
    if (magnitude > Largest || bits == Nan) return invalidResult<f32>();
    // Placed at the bottom of a float's range, denormals line up too.
    return withSign<f32>(bits >> 7, magnitude << (23 - MantissaBits)) * fromBits<f32>((254u - Bias) << 23);
  }

  /// Rounds to nearest even.
  static u8 encode(f32 a, bool saturate) {
    const u8 sign = isNegative(a) << 7;
    if (isNan(a)) return Nan | sign;
    const int exponent = std::max(biasedExponent(a) - 127, MinExponent);
    const int shift = std::min(23 - MantissaBits + exponent - (biasedExponent(a) - 127), 25);
    const u32 significand = (toBits(a) & lowBits<u32>(23)) | 1 << 23;
    const u32 rounded = (significand + lowBits<u32>(shift - 1) + (significand >> shift & 1)) >> shift;
    const u32 magnitude = ((exponent - MinExponent) << MantissaBits) + rounded;
    // The code after the largest is the infinity, or else the NaN.
    if (magnitude > Largest) return (saturate ? Largest : Largest + 1) | sign;
    return magnitude || IsOcp ? magnitude | sign : 0;
  }
};
using Fp8 = Float8<3, false>;
using Bf8 = Float8<2, false>;
using OcpFp8 = Float8<3, true>;
using OcpBf8 = Float8<2, true>;

} // namespace regwave::sim
