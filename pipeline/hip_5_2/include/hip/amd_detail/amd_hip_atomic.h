// HIP 5.2 builds atomicInc and atomicDec on intrinsics that LLVM has removed. Its versions are renamed out of the way.
#pragma once

// The system's header would reach its own neighbour, and not ours.
#include <hip/amd_detail/amd_device_functions.h>

#define atomicInc __regwave_unused_atomicInc
#define atomicDec __regwave_unused_atomicDec
#include_next <hip/amd_detail/amd_hip_atomic.h>
#undef atomicInc
#undef atomicDec

__device__ inline unsigned atomicInc(unsigned *address, unsigned limit) {
  return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, "agent");
}

__device__ inline unsigned atomicDec(unsigned *address, unsigned limit) {
  return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, "agent");
}
