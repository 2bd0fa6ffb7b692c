// Conversions to floating point that round toward zero, down or up. The hardware's round to nearest, so each of these
// takes that result, and steps to its neighbour if it lies on the wrong side.
#pragma once

#include <stdint.h>

#include <type_traits>

namespace __regwave {

enum class Toward { Zero, Down, Up };

/// Whether the magnitude of `rounded` is less than that of `exact` (-1), the same (0) or greater (1).
template <class To, class From> __host__ __device__ int compareMagnitudes(To rounded, From exact) {
  if constexpr (std::is_integral<From>::value && sizeof(From) == 8) {
    const uint64_t wanted = exact < 0 ? -static_cast<uint64_t>(exact) : exact;
    const To got = __builtin_elementwise_abs(rounded);
    if (got >= 0x1p64f) return 1;
    return (static_cast<uint64_t>(got) > wanted) - (static_cast<uint64_t>(got) < wanted);
  } else {
    using Wide = typename std::conditional<std::is_same<From, float>::value, float, double>::type;
    const Wide wanted = __builtin_elementwise_abs(static_cast<Wide>(exact));
    const Wide got = __builtin_elementwise_abs(static_cast<Wide>(rounded));
    return (got > wanted) - (got < wanted);
  }
}

template <class To, class From> __host__ __device__ To roundToward(Toward toward, From value) {
  using Bits = unsigned _BitInt(8 * sizeof(To));
  const To nearest = static_cast<To>(value);
  const int side = compareMagnitudes(nearest, value);
  const bool outward = toward == (value < 0 ? Toward::Down : Toward::Up);
  const int step = outward ? side < 0 : -(side > 0);
  return __builtin_bit_cast(To, static_cast<Bits>(__builtin_bit_cast(Bits, nearest) + step));
}

} // namespace __regwave

/// Defines NAME_rz, NAME_rd and NAME_ru. `Number` is the built-in type that `wrap` makes the result from.
#define REGWAVE_DIRECTED(Result, name, From, Number, wrap)                                                             \
  Result name##_rz(From a) { return wrap(__regwave::roundToward<Number>(__regwave::Toward::Zero, a)); }                \
  Result name##_rd(From a) { return wrap(__regwave::roundToward<Number>(__regwave::Toward::Down, a)); }                \
  Result name##_ru(From a) { return wrap(__regwave::roundToward<Number>(__regwave::Toward::Up, a)); }
