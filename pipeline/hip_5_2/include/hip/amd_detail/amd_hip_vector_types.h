// float4 and its kin, in place of HIP 5.2's. There, float4(1) sets every element and not just the first, the types are
// not trivially copyable, and outside HIP sources an element is an object as large as the whole vector.
#pragma once

#include <hip/amd_detail/host_defines.h>

#ifndef __cplusplus
#include_next <hip/amd_detail/amd_hip_vector_types.h>
#elif !defined(HIP_INCLUDE_HIP_AMD_DETAIL_HIP_VECTOR_TYPES_H)
// The system's headers would otherwise include the version beside them.
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_VECTOR_TYPES_H
#define __HOST_DEVICE__ __host__ __device__

#include <array>
#include <iosfwd>
#include <type_traits>

template <class T, unsigned Rank> struct HIP_vector_base;

#define REGWAVE_ELEMENTS(rank, shape, ...)                                                                             \
  template <class T> struct HIP_vector_base<T, rank> {                                                                 \
    typedef T Native_vec_ shape;                                                                                       \
    union {                                                                                                            \
      struct {                                                                                                         \
        T __VA_ARGS__;                                                                                                 \
      };                                                                                                               \
      Native_vec_ data;                                                                                                \
    };                                                                                                                 \
  };
REGWAVE_ELEMENTS(1, __attribute__((ext_vector_type(1))), x)
REGWAVE_ELEMENTS(2, __attribute__((ext_vector_type(2))), x, y)
REGWAVE_ELEMENTS(3, [3], x, y, z) // Clang would pad a vector of three.
REGWAVE_ELEMENTS(4, __attribute__((ext_vector_type(4))), x, y, z, w)
#undef REGWAVE_ELEMENTS

#define REGWAVE_IF(...) typename std::enable_if<__VA_ARGS__>::type * = nullptr

// Every operator is a template, and so gives way to one that a program defines for itself.
template <class T, unsigned Rank> struct HIP_vector_type : HIP_vector_base<T, Rank> {
  using value_type = T;
  using HIP_vector_base<T, Rank>::data;

  HIP_vector_type() = default;
  template <class U, REGWAVE_IF(std::is_convertible<U, T>::value)>
  __host__ __device__ constexpr explicit HIP_vector_type(U first) noexcept
      : HIP_vector_base<T, Rank>{{{static_cast<T>(first)}}} {}
  template <class First, class... Rest, REGWAVE_IF((Rank > 1 && 1 + sizeof...(Rest) == Rank))>
  __host__ __device__ constexpr HIP_vector_type(First first, Rest... rest) noexcept
      : HIP_vector_base<T, Rank>{{{static_cast<T>(first), static_cast<T>(rest)...}}} {}

  /// An operand as a vector. A number stands for every element.
  __host__ __device__ static HIP_vector_type __operand(const HIP_vector_type &vector) { return vector; }
  template <class U, REGWAVE_IF(std::is_convertible<U, T>::value)>
  __host__ __device__ static HIP_vector_type __operand(U number) {
    HIP_vector_type vector{};
    for (unsigned index = 0; index < Rank; ++index) vector.data[index] = static_cast<T>(number);
    return vector;
  }

#define REGWAVE_ASSIGNMENT(op, Trait)                                                                                  \
  template <class U = T, REGWAVE_IF(std::Trait<U>::value)>                                                             \
  __host__ __device__ HIP_vector_type &operator op(const HIP_vector_type &other) noexcept {                            \
    if constexpr (Rank == 3)                                                                                           \
      for (unsigned index = 0; index < Rank; ++index) data[index] op other.data[index];                                \
    else                                                                                                               \
      data op other.data;                                                                                              \
    return *this;                                                                                                      \
  }                                                                                                                    \
  template <class U, REGWAVE_IF(std::is_convertible<U, T>::value &&std::Trait<T>::value)>                              \
  __host__ __device__ HIP_vector_type &operator op(U number) noexcept {                                                \
    return operator op(__operand(number));                                                                             \
  }
  REGWAVE_ASSIGNMENT(+=, is_object)
  REGWAVE_ASSIGNMENT(-=, is_object)
  REGWAVE_ASSIGNMENT(*=, is_object)
  REGWAVE_ASSIGNMENT(/=, is_object)
  REGWAVE_ASSIGNMENT(%=, is_integral)
  REGWAVE_ASSIGNMENT(&=, is_integral)
  REGWAVE_ASSIGNMENT(|=, is_integral)
  REGWAVE_ASSIGNMENT(^=, is_integral)
  REGWAVE_ASSIGNMENT(<<=, is_integral)
  REGWAVE_ASSIGNMENT(>>=, is_integral)
#undef REGWAVE_ASSIGNMENT
};

#define REGWAVE_VECTOR HIP_vector_type<T, Rank>
#define REGWAVE_OPERAND(Type) class = decltype(REGWAVE_VECTOR::__operand(std::declval<Type>()))

namespace __regwave {

template <class T> struct ElementSize : std::integral_constant<size_t, sizeof(T)> {};
template <class T, unsigned Rank> struct ElementSize<REGWAVE_VECTOR> : ElementSize<T> {};

template <class T, unsigned Rank> __host__ __device__ bool areEqual(const REGWAVE_VECTOR &a, const REGWAVE_VECTOR &b) {
  bool same = true;
  for (unsigned index = 0; index < Rank; ++index) same &= a.data[index] == b.data[index];
  return same;
}

} // namespace __regwave

// An operator of two vectors, and of a vector with a number on either side. The mixed forms do not call the first,
// since a program's own operator of two vectors may mean something else.
#define REGWAVE_FORMS(Result, op, apply)                                                                               \
  template <class T, unsigned Rank>                                                                                    \
  __host__ __device__ Result operator op(const REGWAVE_VECTOR &a, const REGWAVE_VECTOR &b) noexcept {                  \
    return apply(op, a, b);                                                                                            \
  }                                                                                                                    \
  template <class T, unsigned Rank, class U, REGWAVE_OPERAND(U)>                                                       \
  __host__ __device__ Result operator op(const REGWAVE_VECTOR &a, U b) noexcept {                                      \
    return apply(op, a, a.__operand(b));                                                                               \
  }                                                                                                                    \
  template <class T, unsigned Rank, class U, REGWAVE_OPERAND(U)>                                                       \
  __host__ __device__ Result operator op(U a, const REGWAVE_VECTOR &b) noexcept {                                      \
    return apply(op, b.__operand(a), b);                                                                               \
  }
#define REGWAVE_COMBINE(op, a, b) REGWAVE_VECTOR(a).operator op## = (b)
#define REGWAVE_COMPARE(op, a, b) __regwave::areEqual(a, b) op true
REGWAVE_FORMS(REGWAVE_VECTOR, +, REGWAVE_COMBINE)
REGWAVE_FORMS(REGWAVE_VECTOR, -, REGWAVE_COMBINE)
REGWAVE_FORMS(REGWAVE_VECTOR, *, REGWAVE_COMBINE)
REGWAVE_FORMS(REGWAVE_VECTOR, /, REGWAVE_COMBINE)
REGWAVE_FORMS(REGWAVE_VECTOR, %, REGWAVE_COMBINE)
REGWAVE_FORMS(REGWAVE_VECTOR, &, REGWAVE_COMBINE)
REGWAVE_FORMS(REGWAVE_VECTOR, |, REGWAVE_COMBINE)
REGWAVE_FORMS(REGWAVE_VECTOR, ^, REGWAVE_COMBINE)
REGWAVE_FORMS(REGWAVE_VECTOR, <<, REGWAVE_COMBINE)
REGWAVE_FORMS(REGWAVE_VECTOR, >>, REGWAVE_COMBINE)
REGWAVE_FORMS(bool, ==, REGWAVE_COMPARE)
REGWAVE_FORMS(bool, !=, REGWAVE_COMPARE)

#define REGWAVE_UNARY(op, Trait)                                                                                       \
  template <class T, unsigned Rank, REGWAVE_IF(std::Trait<T>::value)>                                                  \
  __host__ __device__ REGWAVE_VECTOR operator op(const REGWAVE_VECTOR &a) noexcept {                                   \
    REGWAVE_VECTOR result = a;                                                                                         \
    for (unsigned index = 0; index < Rank; ++index) result.data[index] = op a.data[index];                             \
    return result;                                                                                                     \
  }
REGWAVE_UNARY(-, is_signed)
REGWAVE_UNARY(~, is_integral)

#define REGWAVE_STEP(op, assignment)                                                                                   \
  template <class T, unsigned Rank> __host__ __device__ REGWAVE_VECTOR &operator op(REGWAVE_VECTOR &a) noexcept {      \
    return a.operator assignment(1);                                                                                   \
  }                                                                                                                    \
  template <class T, unsigned Rank> __host__ __device__ REGWAVE_VECTOR operator op(REGWAVE_VECTOR &a, int) noexcept {  \
    const REGWAVE_VECTOR before = a;                                                                                   \
    op a;                                                                                                              \
    return before;                                                                                                     \
  }
REGWAVE_STEP(++, +=)
REGWAVE_STEP(--, -=)

#define REGWAVE_VECTORS(name, T)                                                                                       \
  using name##1 = HIP_vector_type<T, 1>;                                                                               \
  using name##2 = HIP_vector_type<T, 2>;                                                                               \
  using name##3 = HIP_vector_type<T, 3>;                                                                               \
  using name##4 = HIP_vector_type<T, 4>;                                                                               \
  __host__ __device__ constexpr name##1 make_##name##1(T x) { return name##1(x); }                                     \
  __host__ __device__ constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                                    \
  __host__ __device__ constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                            \
  __host__ __device__ constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
REGWAVE_VECTORS(char, char)
REGWAVE_VECTORS(uchar, unsigned char)
REGWAVE_VECTORS(short, short)
REGWAVE_VECTORS(ushort, unsigned short)
REGWAVE_VECTORS(int, int)
REGWAVE_VECTORS(uint, unsigned)
REGWAVE_VECTORS(long, long)
REGWAVE_VECTORS(ulong, unsigned long)
REGWAVE_VECTORS(longlong, long long)
REGWAVE_VECTORS(ulonglong, unsigned long long)
REGWAVE_VECTORS(float, float)
REGWAVE_VECTORS(double, double)

/// HIP 5.2's texture functions call this. The hardware gives each channel 32 bits, of which `T` keeps the lowest.
template <class T, class Texel> __host__ __device__ T mapFrom(const Texel &texel) {
  constexpr size_t Size = __regwave::ElementSize<T>::value;
  T result;
  for (size_t index = 0; index < sizeof(T) / Size; ++index)
    __builtin_memcpy(reinterpret_cast<char *>(&result) + Size * index,
                     reinterpret_cast<const char *>(&texel) + 4 * index, Size);
  return result;
}

#undef REGWAVE_COMBINE
#undef REGWAVE_COMPARE
#undef REGWAVE_FORMS
#undef REGWAVE_IF
#undef REGWAVE_OPERAND
#undef REGWAVE_STEP
#undef REGWAVE_UNARY
#undef REGWAVE_VECTOR
#undef REGWAVE_VECTORS
#endif
