// Attention with an online softmax on the matrix cores. Ordinary instructions rescale the accumulators on every trip,
// so in AGPRs each would be copied out and back.
//
// Everything is computed transposed. Two lanes then share a query, and the scores come out laid out as the next
// product wants them.
#include "kernels/mfma/gemm_device.h"

constexpr unsigned Side = 32, Width = 64, FragmentsPerRow = Width / 4;

using Tile = Vector<float, 16>;

__device__ __forceinline__ float fromOtherHalf(float value) {
  return __builtin_bit_cast(float,
                            __builtin_amdgcn_ds_bpermute((threadIdx.x ^ Side) * 4, __builtin_bit_cast(int, value)));
}

/// A wave takes 32 queries. `values` is column-major, and `length` a multiple of 32.
extern "C" __global__ __launch_bounds__(64) void flash_attention(Vector<float, 4> *__restrict__ out,
                                                                 const F16::Fragment *__restrict__ queries,
                                                                 const F16::Fragment *__restrict__ keys,
                                                                 const F16::Fragment *__restrict__ values,
                                                                 unsigned length) {
  constexpr float Scale = 0.125f * 1.44269504f; // One over the root of the width, for an exponential of base 2.
  const unsigned lane = threadIdx.x % Side, half = threadIdx.x / Side;
  const unsigned row = (blockIdx.x * Side + lane) * FragmentsPerRow + half;
  F16::Fragment query[FragmentsPerRow / 2];
  for (unsigned k = 0; k < FragmentsPerRow / 2; ++k) query[k] = queries[row + 2 * k];

  Tile sums[Width / Side] = {};
  float peak = -__builtin_inff(), total = 0;
  for (unsigned first = 0; first < length; first += Side) {
    Tile scores = 0;
    for (unsigned k = 0; k < FragmentsPerRow / 2; ++k)
      scores = F16::dense(keys[(first + lane) * FragmentsPerRow + 2 * k + half], query[k], scores);
    scores *= Scale;

    float newPeak = peak;
    for (unsigned r = 0; r < 16; ++r) newPeak = max<float>(newPeak, scores[r]);
    newPeak = max(newPeak, fromOtherHalf(newPeak));
    const float decay = __builtin_amdgcn_exp2f(peak - newPeak);
    peak = newPeak;
    total *= decay;
    for (Tile &sum : sums) sum *= decay;

    for (unsigned group = 0; group < 4; ++group) {
      F16::Fragment weights;
      for (unsigned r = 0; r < 4; ++r) {
        const float weight = __builtin_amdgcn_exp2f(scores[4 * group + r] - peak);
        weights[r] = weight;
        total += weight;
      }
      for (unsigned j = 0; j < Width / Side; ++j)
        sums[j] = F16::dense(values[((j * Side + lane) * length + first) / 4 + 2 * group + half], weights, sums[j]);
    }
  }

  const float share = __builtin_amdgcn_rcpf(total + fromOtherHalf(total));
  for (unsigned j = 0; j < Width / Side; ++j) storeTile(out + row + j * Side / 4, sums[j] * share);
}
