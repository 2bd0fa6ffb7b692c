// HIP 5.2's ballots, shuffles, wall clock and __smid assume the hardware of gfx9. Its versions are renamed out of the
// way.
#pragma once

#include <hip/hip_common.h>

#ifdef __HIP__
#define __ballot __regwave_unused_ballot
#define __ballot64 __regwave_unused_ballot64
#define __lanemask_gt __regwave_unused_lanemask_gt
#define __smid __regwave_unused_smid
#define wall_clock64 __regwave_unused_wall_clock64
#endif

// RDNA3's ds_bpermute, on which the shuffles are built, cannot cross the halves of a wave64.
#if defined(__GFX11__) && __AMDGCN_WAVEFRONT_SIZE == 64
__attribute__((device)) inline int __regwave_bpermute(int address, int value) {
  int result = 0;
  for (int lane = 0; lane < 64; ++lane) {
    const int offered = __builtin_amdgcn_readlane(value, lane);
    if ((address >> 2 & 63) == lane) result = offered;
  }
  return result;
}
#define __builtin_amdgcn_ds_bpermute __regwave_bpermute
#endif

#include_next <hip/amd_detail/amd_device_functions.h>

#ifdef __HIP__
#undef __builtin_amdgcn_ds_bpermute
#undef __ballot
#undef __ballot64
#undef __lanemask_gt
#undef __smid
#undef wall_clock64

// A 64-bit ballot of a constant becomes a read of all of EXEC, whose upper half means nothing in wave32.
__device__ inline unsigned long long __ballot(int predicate) {
#if __AMDGCN_WAVEFRONT_SIZE == 32
  return __builtin_amdgcn_ballot_w32(predicate);
#else
  return __builtin_amdgcn_ballot_w64(predicate);
#endif
}

__device__ inline unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
__device__ inline uint64_t __lanemask_gt() { return __ballot(1) & ~uint64_t{1} << __lane_id(); }
__device__ inline long long wall_clock64() { return __builtin_readsteadycounter(); }

/// The fields that place the wave's compute unit, side by side.
__device__ inline unsigned __smid() {
#define REGWAVE_FIELD(id, offset, width) __builtin_amdgcn_s_getreg((width - 1) << 11 | offset << 6 | id)
#if defined(REGWAVE_RDNA) // HW_ID1: shader engine, shader array and workgroup processor.
  return REGWAVE_FIELD(23, 18, 3) << 5 | REGWAVE_FIELD(23, 16, 1) << 4 | REGWAVE_FIELD(23, 10, 4);
#elif defined(REGWAVE_CDNA3) // XCC_ID, then HW_ID: shader engine and compute unit.
  return REGWAVE_FIELD(20, 0, 4) << 6 | REGWAVE_FIELD(4, 13, 2) << 4 | REGWAVE_FIELD(4, 8, 4);
#else
  return REGWAVE_FIELD(4, 13, 3) << 4 | REGWAVE_FIELD(4, 8, 4);
#endif
#undef REGWAVE_FIELD
}

#include <regwave/hip_5_2/library_overrides.h>
#include <regwave/hip_5_2/warp_sync.h>
#endif
