// Sums over neighbouring lanes inside a loop that lanes leave at different times. A lane that has left counts as zero,
// which takes whole-wave mode. That mode writes the lanes which are switched off, and must not harm their results.
#include "kernels/device_code.h"

// Clang has no builtins for these two intrinsics.
__device__ uint32_t setInactive(uint32_t active, uint32_t inactive) __asm("llvm.amdgcn.set.inactive.i32");
__device__ uint32_t inWholeWave(uint32_t value) __asm("llvm.amdgcn.strict.wwm.i32");

// Each row of 16 lanes shifts up, and zeros come in. This is a macro because a function's arguments and result pass
// through memory at -O0, which loses the inactive lanes.
#define FROM_LANE_BELOW(distance, value)                                                                               \
  __builtin_amdgcn_update_dpp(0u, setInactive(value, 0), 0x110 + (distance), 0xf, 0xf, false)

extern "C" __global__ __launch_bounds__(256) void whole_wave(uint32_t *__restrict__ values,
                                                             const uint32_t *__restrict__ steps) {
  const unsigned item = globalIndex();
  uint32_t value = values[item], sum = 0;
  for (unsigned step = 0; step < steps[item]; ++step) {
    sum += inWholeWave(FROM_LANE_BELOW(1, value) + 3 * FROM_LANE_BELOW(2, value) + FROM_LANE_BELOW(5, sum));
    value = value * 33 ^ sum;
  }
  values[item] = value;
}
