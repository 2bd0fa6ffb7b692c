// Counts bytes with atomics: first in each workgroup's LDS, then in global memory.
#include "kernels/device_code.h"

constexpr unsigned Bins = 256;

extern "C" __global__ __launch_bounds__(Bins) void histogram(unsigned *counts, const uint32_t *__restrict__ words,
                                                             unsigned size, unsigned items) {
  __shared__ unsigned bins[Bins];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned i = globalIndex(); i < size; i += items)
    for (unsigned shift = 0; shift < 32; shift += 8) atomicAdd(&bins[words[i] >> shift & 0xff], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}
