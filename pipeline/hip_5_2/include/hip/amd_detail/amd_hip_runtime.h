// In HIP 5.2, threadIdx.x and its kin are empty objects that convert to a number, which sizeof, auto and templates
// notice, and hipThreadIdx_x has 64 bits. Since ROCm 6 all of them are unsigned int.
#pragma once

#ifdef __HIP__
// First, since its structures have members called gridDim and blockDim.
#include <hip/amd_detail/amd_hip_common.h>
#ifndef __HIPCC_RTC__
#include <hip/hip_runtime_api.h>
#endif

#define threadIdx __regwave_unused_threadIdx
#define blockIdx __regwave_unused_blockIdx
#define blockDim __regwave_unused_blockDim
#define gridDim __regwave_unused_gridDim
#endif

#include_next <hip/amd_detail/amd_hip_runtime.h>

#ifdef __HIP__
#undef threadIdx
#undef blockIdx
#undef blockDim
#undef gridDim

#define REGWAVE_COORDINATE(name, query, index)                                                                         \
  __declspec(property(get = __get_##name)) unsigned name;                                                              \
  __device__ static __forceinline__ unsigned __get_##name() { return query(index); }
#define REGWAVE_COORDINATES(name, query)                                                                               \
  static constexpr struct __regwave_##name {                                                                           \
    REGWAVE_COORDINATE(x, query, 0)                                                                                    \
    REGWAVE_COORDINATE(y, query, 1)                                                                                    \
    REGWAVE_COORDINATE(z, query, 2)                                                                                    \
    __device__ operator dim3() const { return {x, y, z}; }                                                             \
  } name{};
REGWAVE_COORDINATES(threadIdx, __ockl_get_local_id)
REGWAVE_COORDINATES(blockIdx, __ockl_get_group_id)
REGWAVE_COORDINATES(blockDim, __ockl_get_local_size)
REGWAVE_COORDINATES(gridDim, __ockl_get_num_groups)
#undef REGWAVE_COORDINATE
#undef REGWAVE_COORDINATES

#undef hipThreadIdx_x
#define hipThreadIdx_x (::threadIdx.x)
#undef hipThreadIdx_y
#define hipThreadIdx_y (::threadIdx.y)
#undef hipThreadIdx_z
#define hipThreadIdx_z (::threadIdx.z)
#undef hipBlockIdx_x
#define hipBlockIdx_x (::blockIdx.x)
#undef hipBlockIdx_y
#define hipBlockIdx_y (::blockIdx.y)
#undef hipBlockIdx_z
#define hipBlockIdx_z (::blockIdx.z)
#undef hipBlockDim_x
#define hipBlockDim_x (::blockDim.x)
#undef hipBlockDim_y
#define hipBlockDim_y (::blockDim.y)
#undef hipBlockDim_z
#define hipBlockDim_z (::blockDim.z)
#undef hipGridDim_x
#define hipGridDim_x (::gridDim.x)
#undef hipGridDim_y
#define hipGridDim_y (::gridDim.y)
#undef hipGridDim_z
#define hipGridDim_z (::gridDim.z)
#endif
