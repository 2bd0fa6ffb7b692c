// The half types, in place of HIP 5.2's. There, the x and y of a __half2 are its raw bits as integers, so that
// __half2float(pair.x) gives 15872 for 1.5.
#pragma once

#ifndef __HIP__
#include_next <hip/amd_detail/amd_hip_fp16.h>
#else
#include <regwave/hip_5_2/short_types.h>

#include <assert.h>

#include <algorithm>
#include <type_traits>
#include <utility>

typedef _Float16 _Float16_2 __attribute__((ext_vector_type(2)));

struct __half_raw {
  union {
    _Float16 data;
    unsigned short x;
  };
};

struct __half2_raw {
  union {
    struct {
      __half_raw x, y;
    };
    _Float16_2 data;
  };
};

struct __half {
  __half() = default;
  __host__ __device__ constexpr __half(const __half_raw &raw) : __x(raw.x) {}
  __host__ __device__ operator __half_raw() const { return {data}; }
  __host__ __device__ __half &operator=(const __half_raw &raw) { return data = raw.data, *this; }

  // A volatile half is read and written by way of __half_raw.
  __host__ __device__ operator __half_raw() const volatile { return {data}; }
  __host__ __device__ volatile __half &operator=(const __half_raw &raw) volatile { return data = raw.data, *this; }

#ifndef __HIP_NO_HALF_CONVERSIONS__
  template <class T>
  using IfNumber = typename std::enable_if<std::is_arithmetic<T>::value || std::is_same<T, _Float16>::value>::type;

  __host__ __device__ constexpr __half(_Float16 value) : data(value) {}
  template <class T, class = IfNumber<T>> __host__ __device__ constexpr __half(T value) : data(value) {}
  template <class T, class = IfNumber<T>> __host__ __device__ operator T() const { return data; }
#endif

protected:
  union {
    _Float16 data;
    unsigned short __x;
  };
};

struct __half2 {
  union {
    struct {
      __half x, y;
    };
    _Float16_2 data;
  };

  __half2() = default;
  __host__ __device__ constexpr __half2(const __half &low, const __half &high) : x(low), y(high) {}
  __host__ __device__ __half2(_Float16_2 values) : data(values) {}
  __host__ __device__ __half2(const __half2_raw &raw) : data(raw.data) {}

  __host__ __device__ operator _Float16_2() const { return data; }
  __host__ __device__ operator __half2_raw() const { return __builtin_bit_cast(__half2_raw, data); }
};

#ifndef HIP_NO_HALF
using half = __half;
using half2 = __half2;
#endif

template <> struct __regwave::Short<__half> {
  using Bits = uint16_t;
};
template <> struct __regwave::Short<__half2> {
  using Bits = uint32_t;
};

#include <regwave/hip_5_2/half_functions.h>

// As templates, the operators give way to a program's own.
#ifndef __HIP_NO_HALF_OPERATORS__
#define REGWAVE_OPERATOR template <class = void> __host__ __device__
#define REGWAVE_ARITHMETIC(T, op, function)                                                                            \
  REGWAVE_OPERATOR T operator op(const T &a, const T &b) { return function(a, b); }                                    \
  REGWAVE_OPERATOR T &operator op## = (T & a, const T &b) { return a = function(a, b); }
#define REGWAVE_STEP(T, op, function, one)                                                                             \
  REGWAVE_OPERATOR T &operator op(T &a) { return a = function(a, one(1)); }                                            \
  REGWAVE_OPERATOR T operator op(T &a, int) {                                                                          \
    const T before = a;                                                                                                \
    return op a, before;                                                                                               \
  }
// As in ROCm, !=, <= and >= are the opposites of ==, > and <, even for NaN, or pairs whose halves disagree.
#define REGWAVE_OPERATORS(T, suffix, divide, equal, less, one)                                                         \
  REGWAVE_ARITHMETIC(T, +, __hadd##suffix)                                                                             \
  REGWAVE_ARITHMETIC(T, -, __hsub##suffix)                                                                             \
  REGWAVE_ARITHMETIC(T, *, __hmul##suffix)                                                                             \
  REGWAVE_ARITHMETIC(T, /, divide)                                                                                     \
  REGWAVE_STEP(T, ++, __hadd##suffix, one)                                                                             \
  REGWAVE_STEP(T, --, __hsub##suffix, one)                                                                             \
  REGWAVE_OPERATOR T operator+(const T &a) { return a; }                                                               \
  REGWAVE_OPERATOR T operator-(const T &a) { return __hneg##suffix(a); }                                               \
  REGWAVE_OPERATOR bool operator==(const T &a, const T &b) { return equal(a, b); }                                     \
  REGWAVE_OPERATOR bool operator!=(const T &a, const T &b) { return !equal(a, b); }                                    \
  REGWAVE_OPERATOR bool operator<(const T &a, const T &b) { return less(a, b); }                                       \
  REGWAVE_OPERATOR bool operator>(const T &a, const T &b) { return less(b, a); }                                       \
  REGWAVE_OPERATOR bool operator<=(const T &a, const T &b) { return !less(b, a); }                                     \
  REGWAVE_OPERATOR bool operator>=(const T &a, const T &b) { return !less(a, b); }
REGWAVE_OPERATORS(__half, , __hdiv, __heq, __hlt, __float2half)
REGWAVE_OPERATORS(__half2, 2, __h2div, __hbeq2, __hblt2, __float2half2_rn)
#undef REGWAVE_ARITHMETIC
#undef REGWAVE_OPERATOR
#undef REGWAVE_OPERATORS
#undef REGWAVE_STEP
#endif
#endif
