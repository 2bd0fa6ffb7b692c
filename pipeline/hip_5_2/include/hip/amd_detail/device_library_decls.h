// HIP 5.2 expects its fences from hip.bc, which Clang 22 no longer links.
#pragma once

#include_next <hip/amd_detail/device_library_decls.h>

// The builtin takes only constants.
#define REGWAVE_FENCE(scope)                                                                                           \
  switch (order) {                                                                                                     \
  case __memory_order_relaxed: return;                                                                                 \
  case __memory_order_acquire: return __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope);                                 \
  case __memory_order_release: return __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope);                                 \
  case __memory_order_acq_rel: return __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, scope);                                 \
  default: return __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope);                                                     \
  }

extern "C" __device__ inline __attribute__((always_inline)) void
__atomic_work_item_fence(__cl_mem_fence_flags, __memory_order order, __memory_scope scope) {
  switch (scope) {
  case __memory_scope_work_item: return;
  case __memory_scope_sub_group: REGWAVE_FENCE("wavefront")
  case __memory_scope_work_group: REGWAVE_FENCE("workgroup")
  case __memory_scope_device: REGWAVE_FENCE("agent")
  default: REGWAVE_FENCE("")
  }
}

#undef REGWAVE_FENCE
