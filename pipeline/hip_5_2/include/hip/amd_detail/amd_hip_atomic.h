// The atomics that HIP 5.2 gets wrong, or that Clang 22 reads in a new way.
#pragma once

// The system's header would reach its own neighbour, and not ours.
#include <hip/amd_detail/amd_device_functions.h>

#include_next <hip/amd_detail/amd_hip_atomic.h>

// Its versions are built on intrinsics that LLVM has removed.
__device__ REGWAVE_REPLACEMENT unsigned atomicInc(unsigned *address, unsigned limit) {
  return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, "agent");
}

__device__ REGWAVE_REPLACEMENT unsigned atomicDec(unsigned *address, unsigned limit) {
  return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, "agent");
}

// Unless it is told, Clang 22 assumes that no atomic touches fine-grained memory, such as the host's, where the
// floating-point instructions of some GPUs do nothing.
#define REGWAVE_ATOMIC(T, name, operation, sign, scope, memory)                                                        \
  __device__ REGWAVE_REPLACEMENT T name(T *address, T value) {                                                         \
    [[clang::atomic(memory)]] {                                                                                        \
      return __hip_atomic_fetch_##operation(address, sign value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_##scope);        \
    }                                                                                                                  \
  }

#ifdef __AMDGCN_UNSAFE_FP_ATOMICS__
#define REGWAVE_USUAL_MEMORY no_fine_grained_memory
#else
#define REGWAVE_USUAL_MEMORY fine_grained_memory
#endif

// Its atomicMin and atomicMax also return the new value in place of the old one.
#define REGWAVE_BOTH_SCOPES(T, name, operation, sign)                                                                  \
  REGWAVE_ATOMIC(T, name, operation, sign, AGENT, REGWAVE_USUAL_MEMORY)                                                \
  REGWAVE_ATOMIC(T, name##_system, operation, sign, SYSTEM, fine_grained_memory)
#define REGWAVE_ATOMICS(T)                                                                                             \
  REGWAVE_BOTH_SCOPES(T, atomicAdd, add, )                                                                             \
  REGWAVE_BOTH_SCOPES(T, atomicSub, add, -)                                                                            \
  REGWAVE_BOTH_SCOPES(T, atomicMin, min, )                                                                             \
  REGWAVE_BOTH_SCOPES(T, atomicMax, max, )                                                                             \
  REGWAVE_ATOMIC(T, safeAtomicAdd, add, , AGENT, fine_grained_memory)
REGWAVE_ATOMICS(float)
REGWAVE_ATOMICS(double)

#undef REGWAVE_ATOMIC
#undef REGWAVE_ATOMICS
#undef REGWAVE_BOTH_SCOPES
#undef REGWAVE_USUAL_MEMORY
