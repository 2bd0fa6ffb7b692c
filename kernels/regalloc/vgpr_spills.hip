// A ring of 144 cells in each work-item, under a launch bound that allows fewer registers. Lanes take different
// branches and leave the loop at different times, so values are spilled and reloaded under partial EXEC masks.
#include "kernels/device_code.h"

constexpr unsigned Cells = 144;

/// Cell i of a work-item is at i * items + item. Its choices are read from the lowest bit, up to the highest one.
extern "C" __global__ __launch_bounds__(1024) void vgpr_spills(uint32_t *__restrict__ rings,
                                                               const uint32_t *__restrict__ choices, unsigned items) {
  const unsigned item = globalIndex();
  uint32_t ring[Cells];
#pragma unroll
  for (unsigned i = 0; i < Cells; ++i) ring[i] = rings[i * items + item];
#pragma nounroll
  for (uint32_t choice = choices[item]; choice > 1; choice >>= 1) {
    if (choice & 1) {
#pragma unroll
      for (unsigned i = 0; i < Cells; i += 2) ring[i] += ring[i + 1] >> 3;
    } else {
#pragma unroll
      for (unsigned i = 1; i < Cells; i += 2) ring[i] ^= ring[(i + 1) % Cells] << 5;
    }
  }
#pragma unroll
  for (unsigned i = 0; i < Cells; ++i) rings[i * items + item] = ring[i];
}
