// A lagged generator whose 120 words are the same in every lane. That is more than there are SGPRs, so some live in the
// lanes of a VGPR, and must survive the branch that switches those lanes off.
#include "kernels/device_code.h"

constexpr unsigned Words = 120, Lag = 37;

extern "C" __global__ __launch_bounds__(256) void sgpr_spills(uint32_t *__restrict__ out,
                                                              const uint32_t *__restrict__ seeds, unsigned rounds) {
  const unsigned item = globalIndex();
  uint32_t state[Words], hash = item;
#pragma unroll
  for (unsigned i = 0; i < Words; ++i) state[i] = __builtin_amdgcn_readfirstlane(seeds[blockIdx.x * Words + i]);
#pragma nounroll
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned i = 0; i < Words; ++i) state[i] += state[(i + Lag) % Words] >> 1;
    if (hash >> round & 1) continue;
#pragma unroll
    for (unsigned i = 0; i < Words; ++i) hash = (hash ^ state[i]) + (hash >> 7);
  }
  out[item] = hash;
}
