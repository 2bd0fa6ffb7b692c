// Extremes for the simulator: arithmetic, memory, lanes that branch apart, and matrix instructions.
#include "kernels/device_code.h"

extern "C" __global__ void alu(float *out, const float *in, unsigned steps) {
  const unsigned item = globalIndex();
  float x = 0;
#pragma unroll 8
  for (unsigned step = 0; step < steps; ++step) x = __builtin_fmaf(x, 0.999f, in[item]);
  out[item] = x;
}

extern "C" __global__ void stream(float *out, const float *in, unsigned items) {
  const unsigned item = globalIndex();
  out[item] = __builtin_fmaf(3.f, in[item], in[item + items]);
}

/// The length of each item's Collatz sequence.
extern "C" __global__ void branchy(float *out, const float *, unsigned) {
  unsigned length = 0;
  for (unsigned value = globalIndex(); value > 1; ++length) value = value & 1 ? 3 * value + 1 : value / 2;
  out[globalIndex()] = length;
}

/// out = a * transposed(b). Each wave computes 32 x 32 of it.
extern "C" __global__ void gemm(float *out, const _Float16 *a, const _Float16 *b, unsigned size) {
  using Halves = Vector<_Float16, 4>;
  const unsigned tile = globalIndex() / 64, lane = threadIdx.x % 64, line = lane % 32, half = lane / 32;
  const unsigned top = tile / (size / 32) * 32, left = tile % (size / 32) * 32;
  Vector<float, 16> sums = 0;
  a += 4 * half, b += 4 * half;
  for (unsigned k = 0; k < size; k += 8)
    sums = __builtin_amdgcn_mfma_f32_32x32x8f16(*reinterpret_cast<const Halves *>(a + (top + line) * size + k),
                                                *reinterpret_cast<const Halves *>(b + (left + line) * size + k), sums,
                                                0, 0, 0);
  for (unsigned i = 0; i < 16; ++i) out[(top + i / 4 * 8 + 4 * half + i % 4) * size + left + line] = sums[i];
}
