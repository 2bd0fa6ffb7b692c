// Uses each part of HIP 5.2 that needs mending under Clang 22.
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>
#include <regwave/attributes.h>

#ifdef __GFX9__
static_assert(warpSize == 64);
#else
static_assert(warpSize == EXPECTED_RDNA_WAVE_SIZE);
#endif

extern "C" __global__ void mended(unsigned *counters, __half *half, __half2 *pair, float *real) {
  REGWAVE_VGPR unsigned limits[2] = {counters[2], counters[3]};
  atomicInc(counters, limits[0]);
  __syncthreads();
  atomicDec(counters + 1, limits[1]);
  __threadfence();
  *half = hrcp(*half);
  *pair = h2rcp(*pair);
  real[threadIdx.x] = sqrtf(real[blockDim.x]) + logf(real[1]);
}
