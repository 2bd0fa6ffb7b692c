#include <hip/hip_runtime.h>
#include <regwave/attributes.h>

#include "tally.h"

__global__ __launch_bounds__(WorkgroupSize) void findWinners(const unsigned *votes, const unsigned *weights,
                                                             unsigned rows, unsigned *winners) {
  const unsigned row = blockIdx.x * WorkgroupSize + threadIdx.x;
  if (row >= rows) return;
  REGWAVE_VGPR unsigned totals[Candidates] = {};
  for (unsigned column = 0; column < Columns; ++column) totals[votes[column]] += weights[column * rows + row];
  unsigned winner = 0, most = 0;
  for (unsigned candidate = 0; candidate < Candidates; ++candidate)
    if (totals[candidate] > most) winner = candidate, most = totals[candidate];
  winners[row] = winner;
}
