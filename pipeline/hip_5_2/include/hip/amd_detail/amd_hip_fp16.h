// HIP 5.2 expects the reciprocals of hrcp and h2rcp from Clang's own headers, which no longer have them.
#pragma once

#ifdef __HIP__
extern "C" __attribute__((device)) inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) {
  return __builtin_amdgcn_rcph(x);
}

typedef _Float16 __regwave_half2 __attribute__((ext_vector_type(2)));
__attribute__((device)) inline __regwave_half2 __llvm_amdgcn_rcp_2f16(__regwave_half2 x) {
  return __regwave_half2{__llvm_amdgcn_rcp_f16(x.x), __llvm_amdgcn_rcp_f16(x.y)};
}
#endif

#include_next <hip/amd_detail/amd_hip_fp16.h>

// The device library's version clamps its result whatever it is told.
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_fdot2)
extern "C" __device__ inline float __ockl_fdot2(__regwave_half2 a, __regwave_half2 b, float c, bool saturate) {
  return saturate ? __builtin_amdgcn_fdot2(a, b, c, true) : __builtin_amdgcn_fdot2(a, b, c, false);
}
#endif

// What later versions added.
#ifdef __HIP__
#include <regwave/hip_5_2/short_types.h>

template <> struct __regwave::Short<__half> {
  using Bits = uint16_t;
};
template <> struct __regwave::Short<__half2> {
  using Bits = uint32_t;
};

template <class = void> __device__ __half(__hmax)(__half a, __half b) {
  return __half_raw{__builtin_fmaxf16(__half_raw(a).data, __half_raw(b).data)};
}

template <class = void> __device__ __half(__hmin)(__half a, __half b) {
  return __half_raw{__builtin_fminf16(__half_raw(a).data, __half_raw(b).data)};
}

// HIP 5.2's operators are for the device only.
#ifndef __HIP_NO_HALF_OPERATORS__
#define REGWAVE_HOST_OPERATOR(Result, op)                                                                              \
  template <class = void> __host__ Result operator op(__half a, __half b) { return __half2float(a) op __half2float(b); }
#define REGWAVE_HOST_ARITHMETIC(op, assignment)                                                                        \
  REGWAVE_HOST_OPERATOR(__half, op)                                                                                    \
  template <class = void> __host__ __half &operator assignment(__half &a, __half b) { return a = a op b; }
#ifndef __HIP_NO_HALF_CONVERSIONS__
REGWAVE_HOST_ARITHMETIC(+, +=)
REGWAVE_HOST_ARITHMETIC(-, -=)
REGWAVE_HOST_ARITHMETIC(*, *=)
REGWAVE_HOST_ARITHMETIC(/, /=)
#endif
REGWAVE_HOST_OPERATOR(bool, ==)
REGWAVE_HOST_OPERATOR(bool, !=)
REGWAVE_HOST_OPERATOR(bool, <)
REGWAVE_HOST_OPERATOR(bool, <=)
REGWAVE_HOST_OPERATOR(bool, >)
REGWAVE_HOST_OPERATOR(bool, >=)
#undef REGWAVE_HOST_ARITHMETIC
#undef REGWAVE_HOST_OPERATOR
#endif
#endif
