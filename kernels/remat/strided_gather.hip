// A gather along 104 uniform strides, once before a memory-bound loop and once after it. The strides are cheap, but
// held through the loop they fill the SGPRs, which costs a wave on CDNA and spills on every target.
#include "kernels/device_code.h"

constexpr unsigned Taps = 104, TableSize = 4096;

extern "C" __global__ __launch_bounds__(256) void strided_gather(uint32_t *__restrict__ out,
                                                                 const uint32_t *__restrict__ table, unsigned pitch,
                                                                 unsigned steps) {
  const unsigned item = globalIndex();
  uint32_t strides[Taps], cursor = item;
#pragma unroll
  for (unsigned i = 0; i < Taps; ++i) {
    strides[i] = pitch ^ (0x9e3779b9u * (i + 1));
    cursor = table[(cursor + strides[i]) % TableSize];
  }
#pragma nounroll
  for (unsigned step = 0; step < steps; ++step) cursor += table[cursor % TableSize];
#pragma unroll
  for (unsigned i = 0; i < Taps; ++i) cursor = table[(cursor + strides[i]) % TableSize] + item;
  out[item] = cursor;
}
