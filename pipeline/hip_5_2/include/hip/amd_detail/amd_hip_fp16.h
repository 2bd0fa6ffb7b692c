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
