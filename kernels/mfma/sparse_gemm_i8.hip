// C = A x B in 8-bit integers, where A keeps two of every four elements along k. A wave computes 16 x 64 results.
#include "kernels/device_code.h"

constexpr unsigned Side = 16, Tiles = 4, Run = 16; // A lane covers a run of 16 elements along k.

using Int2 = Vector<int, 2>;
using Int4 = Vector<int, 4>;

/// For each run of a row, `kept` has A's eight values and `positions` their 2-bit places. B is column-major.
extern "C" __global__ __launch_bounds__(64) void sparse_gemm_i8(int *__restrict__ c, const Int2 *__restrict__ kept,
                                                                const uint16_t *__restrict__ positions,
                                                                const Int4 *__restrict__ b, unsigned columns,
                                                                unsigned depth) {
  const unsigned lane = threadIdx.x % Side, quarter = threadIdx.x / Side, runs = depth / Run;
  const unsigned top = blockIdx.y * Side, left = blockIdx.x * Tiles * Side;
  Int4 sums[Tiles] = {};
  for (unsigned first = 0; first < runs; first += 4) {
    const unsigned run = first + quarter, at = (top + lane) * runs + run;
    for (unsigned j = 0; j < Tiles; ++j)
      sums[j] = __builtin_amdgcn_smfmac_i32_16x16x64_i8(kept[at], b[(left + j * Side + lane) * runs + run], sums[j],
                                                        positions[at], 0, 0);
  }
  for (unsigned j = 0; j < Tiles; ++j)
    for (unsigned r = 0; r < 4; ++r) c[(top + 4 * quarter + r) * columns + left + j * Side + lane] = sums[j][r];
}
