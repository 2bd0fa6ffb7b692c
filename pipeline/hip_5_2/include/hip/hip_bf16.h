// ROCm's bfloat16 types, which HIP 5.2 lacks. Each operation works in float and rounds its result to nearest even.
#pragma once

#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>
#include <regwave/hip_5_2/small_floats.h>

#include <type_traits>

struct alignas(2) __hip_bfloat16_raw {
  unsigned short x;
};

struct alignas(4) __hip_bfloat162_raw {
  unsigned short x, y;
};

struct alignas(2) __hip_bfloat16 {
  unsigned short __x;

  __hip_bfloat16() = default;
  REGWAVE_ANYWHERE constexpr __hip_bfloat16(const __hip_bfloat16_raw &raw) : __x(raw.x) {}
  REGWAVE_ANYWHERE __hip_bfloat16(float value) : __x(__regwave::encodeBfloat16(value)) {}
  template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>
  REGWAVE_ANYWHERE __hip_bfloat16(T value) : __hip_bfloat16(__regwave::narrow(value)) {}

  REGWAVE_ANYWHERE operator __hip_bfloat16_raw() const { return {__x}; }
  REGWAVE_ANYWHERE operator float() const { return __regwave::decodeBfloat16(__x); }
};

struct alignas(4) __hip_bfloat162 {
  __hip_bfloat16 x, y;

  __hip_bfloat162() = default;
  REGWAVE_ANYWHERE constexpr __hip_bfloat162(const __hip_bfloat16 &x, const __hip_bfloat16 &y) : x(x), y(y) {}
  REGWAVE_ANYWHERE constexpr __hip_bfloat162(const __hip_bfloat162_raw &raw)
      : x(__hip_bfloat16_raw{raw.x}), y(__hip_bfloat16_raw{raw.y}) {}

  REGWAVE_ANYWHERE operator __hip_bfloat162_raw() const { return {x.__x, y.__x}; }
  REGWAVE_ANYWHERE operator float2() const { return make_float2(x, y); }
};

#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(1)

#define REGWAVE_ONE __hip_bfloat16
#define REGWAVE_TWO __hip_bfloat162

REGWAVE_ANYWHERE float __bfloat162float(REGWAVE_ONE a) { return a; }
REGWAVE_ANYWHERE float2 __bfloat1622float2(REGWAVE_TWO a) { return a; }
REGWAVE_ANYWHERE float __low2float(REGWAVE_TWO a) { return a.x; }
REGWAVE_ANYWHERE float __high2float(REGWAVE_TWO a) { return a.y; }
REGWAVE_ANYWHERE REGWAVE_ONE __float2bfloat16(float a) { return a; }
REGWAVE_ANYWHERE REGWAVE_ONE __double2bfloat16(double a) { return a; }
REGWAVE_ANYWHERE REGWAVE_TWO __float22bfloat162_rn(float2 a) { return {float{a.x}, float{a.y}}; }

REGWAVE_ANYWHERE short __bfloat16_as_short(REGWAVE_ONE a) { return a.__x; }
REGWAVE_ANYWHERE unsigned short __bfloat16_as_ushort(REGWAVE_ONE a) { return a.__x; }
REGWAVE_ANYWHERE REGWAVE_ONE __ushort_as_bfloat16(unsigned short a) { return __hip_bfloat16_raw{a}; }
REGWAVE_ANYWHERE REGWAVE_ONE __short_as_bfloat16(short a) { return __ushort_as_bfloat16(a); }

REGWAVE_ANYWHERE REGWAVE_ONE __low2bfloat16(REGWAVE_TWO a) { return a.x; }
REGWAVE_ANYWHERE REGWAVE_ONE __high2bfloat16(REGWAVE_TWO a) { return a.y; }
REGWAVE_ANYWHERE REGWAVE_TWO __bfloat162bfloat162(REGWAVE_ONE a) { return {a, a}; }
REGWAVE_ANYWHERE REGWAVE_TWO __halves2bfloat162(REGWAVE_ONE a, REGWAVE_ONE b) { return {a, b}; }
REGWAVE_ANYWHERE REGWAVE_TWO __low2bfloat162(REGWAVE_TWO a) { return {a.x, a.x}; }
REGWAVE_ANYWHERE REGWAVE_TWO __high2bfloat162(REGWAVE_TWO a) { return {a.y, a.y}; }
REGWAVE_ANYWHERE REGWAVE_TWO __lows2bfloat162(REGWAVE_TWO a, REGWAVE_TWO b) { return {a.x, b.x}; }
REGWAVE_ANYWHERE REGWAVE_TWO __highs2bfloat162(REGWAVE_TWO a, REGWAVE_TWO b) { return {a.y, b.y}; }
REGWAVE_ANYWHERE REGWAVE_TWO __lowhigh2highlow(REGWAVE_TWO a) { return {a.y, a.x}; }

// CUDA's names, which programs that were ported from it often define for themselves. Templates give way to those.
template <class = void> REGWAVE_ANYWHERE REGWAVE_ONE(__float2bfloat16_rn)(float a) { return a; }
template <class = void> REGWAVE_ANYWHERE REGWAVE_TWO(__float2bfloat162_rn)(float a) { return {a, a}; }
template <class = void> REGWAVE_ANYWHERE REGWAVE_TWO(__floats2bfloat162_rn)(float a, float b) { return {a, b}; }
template <class = void> REGWAVE_ANYWHERE REGWAVE_TWO(make_bfloat162)(REGWAVE_ONE a, REGWAVE_ONE b) { return {a, b}; }

#define REGWAVE_ARITHMETIC(op, one, two)                                                                               \
  REGWAVE_ANYWHERE REGWAVE_ONE one(REGWAVE_ONE a, REGWAVE_ONE b) { return float(a) op float(b); }                      \
  REGWAVE_ANYWHERE REGWAVE_TWO two(REGWAVE_TWO a, REGWAVE_TWO b) { return {one(a.x, b.x), one(a.y, b.y)}; }            \
  REGWAVE_ANYWHERE REGWAVE_ONE operator op(REGWAVE_ONE a, REGWAVE_ONE b) { return one(a, b); }                         \
  REGWAVE_ANYWHERE REGWAVE_TWO operator op(REGWAVE_TWO a, REGWAVE_TWO b) { return two(a, b); }
REGWAVE_ARITHMETIC(+, __hadd, __hadd2)
REGWAVE_ARITHMETIC(-, __hsub, __hsub2)
REGWAVE_ARITHMETIC(*, __hmul, __hmul2)
REGWAVE_ARITHMETIC(/, __hdiv, __h2div)

#define REGWAVE_SIGN(name, code)                                                                                       \
  REGWAVE_ANYWHERE REGWAVE_ONE name(REGWAVE_ONE a) { return __ushort_as_bfloat16(code); }                              \
  REGWAVE_ANYWHERE REGWAVE_TWO name##2(REGWAVE_TWO a) { return {name(a.x), name(a.y)}; }
REGWAVE_SIGN(__hneg, a.__x ^ 0x8000)
REGWAVE_SIGN(__habs, a.__x & 0x7fff)

#define REGWAVE_OPERATORS(Type, negate, ...)                                                                           \
  REGWAVE_ANYWHERE Type operator+(Type a) { return a; }                                                                \
  REGWAVE_ANYWHERE Type operator-(Type a) { return negate(a); }                                                        \
  REGWAVE_ANYWHERE Type &operator+=(Type &a, Type b) { return a = a + b; }                                             \
  REGWAVE_ANYWHERE Type &operator-=(Type &a, Type b) { return a = a - b; }                                             \
  REGWAVE_ANYWHERE Type &operator*=(Type &a, Type b) { return a = a * b; }                                             \
  REGWAVE_ANYWHERE Type &operator/=(Type &a, Type b) { return a = a / b; }                                             \
  REGWAVE_ANYWHERE Type &operator++(Type &a) { return a += Type(__VA_ARGS__); }                                        \
  REGWAVE_ANYWHERE Type &operator--(Type &a) { return a -= Type(__VA_ARGS__); }                                        \
  REGWAVE_ANYWHERE Type operator++(Type &a, int) {                                                                     \
    const Type before = a;                                                                                             \
    return ++a, before;                                                                                                \
  }                                                                                                                    \
  REGWAVE_ANYWHERE Type operator--(Type &a, int) {                                                                     \
    const Type before = a;                                                                                             \
    return --a, before;                                                                                                \
  }
REGWAVE_OPERATORS(REGWAVE_ONE, __hneg, 1.f)
REGWAVE_OPERATORS(REGWAVE_TWO, __hneg2, 1.f, 1.f)

#define REGWAVE_EXTREME(name, function)                                                                                \
  REGWAVE_ANYWHERE REGWAVE_ONE name(REGWAVE_ONE a, REGWAVE_ONE b) { return function(a, b); }                           \
  REGWAVE_ANYWHERE REGWAVE_TWO name##2(REGWAVE_TWO a, REGWAVE_TWO b) { return {name(a.x, b.x), name(a.y, b.y)}; }
REGWAVE_EXTREME(__hmax, __builtin_fmaxf)
REGWAVE_EXTREME(__hmin, __builtin_fminf)

REGWAVE_ANYWHERE REGWAVE_ONE __hfma(REGWAVE_ONE a, REGWAVE_ONE b, REGWAVE_ONE c) { return __builtin_fmaf(a, b, c); }

REGWAVE_ANYWHERE REGWAVE_TWO __hfma2(REGWAVE_TWO a, REGWAVE_TWO b, REGWAVE_TWO c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

REGWAVE_ANYWHERE bool __hisnan(REGWAVE_ONE a) { return (a.__x & 0x7fff) > 0x7f80; }
REGWAVE_ANYWHERE REGWAVE_TWO __hisnan2(REGWAVE_TWO a) { return {float(__hisnan(a.x)), float(__hisnan(a.y))}; }
REGWAVE_ANYWHERE int __hisinf(REGWAVE_ONE a) { return (a.__x & 0x7fff) == 0x7f80; }

// A name that ends in u is also true of NaN, as is __hne. __h...2 answers for each half with 1 or 0. __hb...2 asks
// about both halves, except that one is enough for __hbneu2.
#define REGWAVE_PREDICATE(name, test, joined)                                                                          \
  REGWAVE_ANYWHERE bool __h##name(REGWAVE_ONE a, REGWAVE_ONE b) { return test; }                                       \
  REGWAVE_ANYWHERE bool __hb##name##2(REGWAVE_TWO a, REGWAVE_TWO b) {                                                  \
    return __h##name(a.x, b.x) joined __h##name(a.y, b.y);                                                             \
  }                                                                                                                    \
  REGWAVE_ANYWHERE REGWAVE_TWO __h##name##2(REGWAVE_TWO a, REGWAVE_TWO b) {                                            \
    return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))};                                                   \
  }
#define REGWAVE_COMPARISON(op, name, joined)                                                                           \
  REGWAVE_ANYWHERE bool operator op(REGWAVE_ONE a, REGWAVE_ONE b) { return float(a) op float(b); }                     \
  REGWAVE_ANYWHERE bool operator op(REGWAVE_TWO a, REGWAVE_TWO b) { return a.x op b.x joined a.y op b.y; }             \
  REGWAVE_PREDICATE(name, a op b, &&)                                                                                  \
  REGWAVE_PREDICATE(name##u, __hisnan(a) || __hisnan(b) || a op b, joined)
REGWAVE_COMPARISON(==, eq, &&)
REGWAVE_COMPARISON(!=, ne, ||)
REGWAVE_COMPARISON(<, lt, &&)
REGWAVE_COMPARISON(<=, le, &&)
REGWAVE_COMPARISON(>, gt, &&)
REGWAVE_COMPARISON(>=, ge, &&)

#ifdef __HIP__
#define REGWAVE_FUNCTION(name, function)                                                                               \
  __device__ inline REGWAVE_ONE h##name(REGWAVE_ONE a) { return function(float(a)); }                                  \
  __device__ inline REGWAVE_TWO h2##name(REGWAVE_TWO a) { return {h##name(a.x), h##name(a.y)}; }
REGWAVE_FUNCTION(ceil, ceilf)
REGWAVE_FUNCTION(cos, cosf)
REGWAVE_FUNCTION(exp, expf)
REGWAVE_FUNCTION(exp10, exp10f)
REGWAVE_FUNCTION(exp2, exp2f)
REGWAVE_FUNCTION(floor, floorf)
REGWAVE_FUNCTION(log, logf)
REGWAVE_FUNCTION(log10, log10f)
REGWAVE_FUNCTION(log2, log2f)
REGWAVE_FUNCTION(rcp, __frcp_rn)
REGWAVE_FUNCTION(rint, rintf)
REGWAVE_FUNCTION(rsqrt, rsqrtf)
REGWAVE_FUNCTION(sin, sinf)
REGWAVE_FUNCTION(sqrt, sqrtf)
REGWAVE_FUNCTION(trunc, truncf)
#undef REGWAVE_FUNCTION

template <> struct __regwave::Short<REGWAVE_ONE> {
  using Bits = uint16_t;
};
template <> struct __regwave::Short<REGWAVE_TWO> {
  using Bits = uint32_t;
};
#endif

#undef REGWAVE_ARITHMETIC
#undef REGWAVE_COMPARISON
#undef REGWAVE_EXTREME
#undef REGWAVE_ONE
#undef REGWAVE_OPERATORS
#undef REGWAVE_PREDICATE
#undef REGWAVE_SIGN
#undef REGWAVE_TWO
