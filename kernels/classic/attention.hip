// Causal attention with an online softmax. A work-item owns one query, and the workgroup shares keys and values in LDS.
#include "kernels/device_code.h"

constexpr unsigned Width = 16, Block = 64;

using Row = Vector<float, Width>;

/// blockIdx.y is the head. `length` is a multiple of the block.
extern "C" __global__ __launch_bounds__(Block) void attention(Row *__restrict__ out, const Row *__restrict__ queries,
                                                              const Row *__restrict__ keys,
                                                              const Row *__restrict__ values, unsigned length) {
  constexpr float Scale = 0.25f * 1.44269504f; // One over the root of the width, for an exponential of base 2.
  __shared__ Row keyTile[Block], valueTile[Block];
  const unsigned head = blockIdx.y * length, position = globalIndex();
  const Row query = queries[head + position] * Scale;

  Row sum = 0;
  float peak = -__builtin_inff(), total = 0;
  for (unsigned first = 0; first <= blockIdx.x * Block; first += Block) {
    keyTile[threadIdx.x] = keys[head + first + threadIdx.x];
    valueTile[threadIdx.x] = values[head + first + threadIdx.x];
    __syncthreads();
    for (unsigned j = 0; j < Block && first + j <= position; ++j) {
      const Row products = query * keyTile[j];
      float score = 0;
      for (unsigned i = 0; i < Width; ++i) score += products[i];
      const float newPeak = max(peak, score);
      const float decay = __builtin_exp2f(peak - newPeak), weight = __builtin_exp2f(score - newPeak);
      sum = sum * decay + valueTile[j] * weight;
      total = total * decay + weight;
      peak = newPeak;
    }
    __syncthreads();
  }
  out[head + position] = sum * (1 / total);
}
