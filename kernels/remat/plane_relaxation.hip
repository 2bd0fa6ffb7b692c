// Each work-item relaxes a column of 72 planes in place, again and again. The compiler hoists the 72 addresses out of
// the loop, and with workgroups of up to 1,024 they do not fit: on gfx942 they spill.
#include "kernels/device_code.h"

constexpr unsigned Planes = 72;

extern "C" __global__ void plane_relaxation(uint32_t *field, unsigned planeSize, unsigned sweeps) {
  const unsigned item = globalIndex();
  uint32_t carried = item;
#pragma nounroll
  for (unsigned sweep = 0; sweep < sweeps; ++sweep) {
#pragma unroll
    for (unsigned plane = 0; plane < Planes; ++plane) {
      uint32_t &cell = field[plane * planeSize + item];
      cell = carried = cell / 2 + carried / 4 + sweep;
    }
  }
}
