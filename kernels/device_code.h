// The little of HIP that the suite's kernels use. HIP's own headers take ten times as long to compile as a kernel.
#pragma once

#include <regwave/attributes.h>

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(size) __attribute__((amdgpu_flat_work_group_size(1, size)))

using int8_t = signed char;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;

template <class T, int Size> using Vector = T __attribute__((ext_vector_type(Size)));

struct Index3 {
  unsigned x, y, z;
};

#define REGWAVE_INDEX3(builtin) (Index3{builtin##_x(), builtin##_y(), builtin##_z()})
#define threadIdx REGWAVE_INDEX3(__builtin_amdgcn_workitem_id)
#define blockIdx REGWAVE_INDEX3(__builtin_amdgcn_workgroup_id)
#define blockDim REGWAVE_INDEX3(__builtin_amdgcn_workgroup_size)

__device__ __forceinline__ void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__device__ __forceinline__ unsigned atomicAdd(unsigned *address, unsigned value) {
  return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class T> __device__ __forceinline__ T min(T a, T b) { return b < a ? b : a; }
template <class T> __device__ __forceinline__ T max(T a, T b) { return a < b ? b : a; }

/// The work-item's place in a one-dimensional grid.
__device__ __forceinline__ unsigned globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }
