// C = A x B on the matrix cores, from half to single precision. A wave keeps a 64 x 64 tile in four accumulators.
#include "kernels/device_code.h"

constexpr unsigned Side = 32, Step = 8, Tiles = 2;

using Fragment = Vector<_Float16, 4>;
using Accumulator = Vector<float, 16>;

/// A and C are row-major and B is column-major, so that a lane's four values along k are adjacent.
extern "C" __global__ __launch_bounds__(64) void gemm_f16(float *__restrict__ c, const Fragment *__restrict__ a,
                                                          const Fragment *__restrict__ b, unsigned columns,
                                                          unsigned depth) {
  const unsigned lane = threadIdx.x % Side, half = threadIdx.x / Side;
  const unsigned top = blockIdx.y * Tiles * Side, left = blockIdx.x * Tiles * Side;
  Accumulator sums[Tiles][Tiles] = {};
  for (unsigned k = 0; k < depth; k += Step)
    for (unsigned i = 0; i < Tiles; ++i)
      for (unsigned j = 0; j < Tiles; ++j)
        sums[i][j] = __builtin_amdgcn_mfma_f32_32x32x8f16(a[((top + i * Side + lane) * depth + k) / 4 + half],
                                                          b[((left + j * Side + lane) * depth + k) / 4 + half],
                                                          sums[i][j], 0, 0, 0);

#pragma unroll
  for (unsigned i = 0; i < Tiles; ++i)
#pragma unroll
    for (unsigned j = 0; j < Tiles; ++j)
      for (unsigned r = 0; r < 16; ++r) {
        const unsigned row = top + i * Side + r / 4 * 8 + half * 4 + r % 4;
        c[row * columns + left + j * Side + lane] = sums[i][j][r];
      }
}
