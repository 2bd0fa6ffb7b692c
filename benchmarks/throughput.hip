// Three extremes for the simulator: arithmetic, memory, and lanes that branch apart.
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
