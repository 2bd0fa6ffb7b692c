// One step of heat diffusion on a periodic 3-D grid, in double precision. A workgroup marches a tile along z, with the
// plane in LDS and its neighbours along z in registers.
#include "kernels/device_code.h"

constexpr unsigned Tile = 16;

/// `side` is a power of two.
extern "C" __global__ __launch_bounds__(Tile *Tile) void stencil(double *__restrict__ next,
                                                                 const double *__restrict__ heat, unsigned side,
                                                                 unsigned planes, double rate) {
  __shared__ double plane[Tile + 2][Tile + 2];
  const unsigned column = threadIdx.x + 1, row = threadIdx.y + 1;
  const unsigned x = blockIdx.x * Tile + threadIdx.x, y = blockIdx.y * Tile + threadIdx.y;
  auto at = [=](unsigned x, unsigned y, unsigned z) { return (z * side + (y & (side - 1))) * side + (x & (side - 1)); };

  double below = heat[at(x, y, planes - 1)], centre = heat[at(x, y, 0)];
  for (unsigned z = 0; z < planes; ++z) {
    const double above = heat[at(x, y, z + 1 == planes ? 0 : z + 1)];
    plane[row][column] = centre;
    if (column == 1) plane[row][0] = heat[at(x - 1, y, z)];
    if (column == Tile) plane[row][Tile + 1] = heat[at(x + 1, y, z)];
    if (row == 1) plane[0][column] = heat[at(x, y - 1, z)];
    if (row == Tile) plane[Tile + 1][column] = heat[at(x, y + 1, z)];
    __syncthreads();
    const double around =
        plane[row][column - 1] + plane[row][column + 1] + plane[row - 1][column] + plane[row + 1][column];
    next[at(x, y, z)] = centre + rate * (around + below + above - 6 * centre);
    __syncthreads();
    below = centre;
    centre = above;
  }
}
