// Rounding to bfloat16 and the 8-bit formats, and back, in integer arithmetic that host and device share.
// It needs nothing of HIP's.
#pragma once

#include <stdint.h>

#ifdef __HIP__
#define REGWAVE_ANYWHERE __attribute__((host, device)) inline
#else
#define REGWAVE_ANYWHERE inline
#endif

namespace __regwave {

REGWAVE_ANYWHERE uint32_t bitsOf(float value) { return __builtin_bit_cast(uint32_t, value); }
REGWAVE_ANYWHERE float floatOf(uint32_t bits) { return __builtin_bit_cast(float, bits); }

constexpr uint32_t SignBit = 0x80000000, InfinityBits = 0x7f800000, NanBits = 0x7fc00000;

/// Rounds to odd, so that rounding the result again to a narrower format is the same as rounding `value` once.
REGWAVE_ANYWHERE float narrow(double value) {
  const float nearest = static_cast<float>(value);
  if (nearest == value || value != value) return nearest;
  return floatOf((bitsOf(nearest) - (__builtin_fabs(nearest) > __builtin_fabs(value))) | 1);
}

/// To nearest, with ties to even. `count` is 1 to 31.
REGWAVE_ANYWHERE uint32_t dropBits(uint32_t bits, int count) {
  return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

REGWAVE_ANYWHERE uint16_t encodeBfloat16(float value) {
#ifdef __HIP_DEVICE_COMPILE__
  // Lets the back end use an instruction where there is one. On the host this would call a library that GCC 12 lacks.
  return __builtin_bit_cast(uint16_t, static_cast<__bf16>(value));
#else
  const uint32_t bits = bitsOf(value);
  return (bits & ~SignBit) > InfinityBits ? (bits | NanBits) >> 16 : dropBits(bits, 16);
#endif
}

REGWAVE_ANYWHERE float decodeBfloat16(uint16_t code) { return floatOf(uint32_t{code} << 16); }

/// E4M3 or E5M2, as the Open Compute Project defines them or in the FNUZ form: no infinity, and NaN in place of -0.
struct Float8 {
  int fractionBits;
  bool fnuz;

  REGWAVE_ANYWHERE int bias() const { return (fractionBits == 3 ? 7 : 15) + fnuz; }
  REGWAVE_ANYWHERE uint32_t largest() const { return fnuz ? 0x7f : fractionBits == 3 ? 0x7e : 0x7b; }

  /// `saturate` turns a finite value that is too large into the largest one. As in ROCm, it leaves infinities alone.
  REGWAVE_ANYWHERE uint8_t encode(float value, bool saturate) const {
    const uint32_t sign = bitsOf(value) >> 24 & 0x80, magnitude = bitsOf(value) & ~SignBit;
    if (magnitude > InfinityBits) return fnuz ? 0x80 : sign | 0x7f;
    const int exponent = static_cast<int>(magnitude >> 23) - 127 + bias(), extraBits = 23 - fractionBits;
    uint32_t code = 0;
    if (exponent > 0)
      code = dropBits(magnitude - ((127 - bias()) << 23), extraBits);
    else if (exponent >= -fractionBits)
      code = dropBits((magnitude & 0x7fffff) | 0x800000, extraBits + 1 - exponent);
    if (code <= largest()) return fnuz && !code ? 0 : sign | code;
    // In each format the code after the largest is infinity or NaN.
    return sign | (saturate && magnitude < InfinityBits ? largest() : largest() + 1);
  }

  REGWAVE_ANYWHERE float decode(uint8_t code) const {
    const uint32_t sign = (code & 0x80u) << 24, magnitude = code & 0x7f;
    if (fnuz && code == 0x80) return floatOf(NanBits);
    if (magnitude > largest()) return floatOf(sign | (magnitude == 0x7c ? InfinityBits : NanBits));
    if (magnitude >> fractionBits) return floatOf(sign | ((magnitude << (23 - fractionBits)) + ((127 - bias()) << 23)));
    return magnitude * floatOf(sign | (128 - bias() - fractionBits) << 23);
  }
};

} // namespace __regwave
