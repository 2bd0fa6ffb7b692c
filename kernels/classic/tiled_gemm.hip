// C = A x B in single precision. A workgroup stages tiles in LDS, and each work-item keeps 4 x 4 sums in registers.
#include "kernels/device_code.h"

constexpr unsigned Threads = 16, Patch = 4, Tile = Threads * Patch, Step = 16;

/// The matrices are row-major, and their sizes are multiples of the tile.
extern "C" __global__ __launch_bounds__(Threads *Threads) void tiled_gemm(float *__restrict__ c,
                                                                          const float *__restrict__ a,
                                                                          const float *__restrict__ b, unsigned columns,
                                                                          unsigned depth) {
  __shared__ float aTile[Tile][Step + 1], bTile[Step][Tile];
  const unsigned x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * Tile, left = blockIdx.x * Tile;
  Vector<float, Patch> sums[Patch] = {};
  for (unsigned first = 0; first < depth; first += Step) {
    for (unsigned i = 0; i < Tile; i += Threads) {
      aTile[y + i][x] = a[(top + y + i) * depth + first + x];
      bTile[y][x + i] = b[(first + y) * columns + left + x + i];
    }
    __syncthreads();
    for (unsigned k = 0; k < Step; ++k) {
      const float *row = &bTile[k][Patch * x];
      const Vector<float, Patch> factors{row[0], row[1], row[2], row[3]};
      for (unsigned i = 0; i < Patch; ++i) sums[i] += aTile[Patch * y + i][k] * factors;
    }
    __syncthreads();
  }
  for (unsigned i = 0; i < Patch; ++i)
    for (unsigned j = 0; j < Patch; ++j) c[(top + Patch * y + i) * columns + left + Patch * x + j] = sums[i][j];
}
