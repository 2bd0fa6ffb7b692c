// An ordinary HIP program, which checks its own results: tally [ROWS]
#include <hip/hip_runtime.h>

#include "tally.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::fprintf(stderr, "%s\n", hipGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

static unsigned *toDevice(const std::vector<unsigned> &values) {
  unsigned *copy = nullptr;
  check(hipMalloc(&copy, values.size() * sizeof(unsigned)));
  check(hipMemcpy(copy, values.data(), values.size() * sizeof(unsigned), hipMemcpyHostToDevice));
  return copy;
}

int main(int argc, char **argv) {
  const unsigned rows = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 256;
  std::vector<unsigned> votes(Columns), weights(Columns * rows), winners(rows);
  fillInputs(votes.data(), weights.data(), rows);

  unsigned *deviceVotes = toDevice(votes), *deviceWeights = toDevice(weights), *deviceWinners = toDevice(winners);
  findWinners<<<(rows + WorkgroupSize - 1) / WorkgroupSize, WorkgroupSize>>>(deviceVotes, deviceWeights, rows,
                                                                             deviceWinners);
  check(hipMemcpy(winners.data(), deviceWinners, rows * sizeof(unsigned), hipMemcpyDeviceToHost));
  for (unsigned *buffer : {deviceVotes, deviceWeights, deviceWinners}) check(hipFree(buffer));

  const unsigned wrong = wrongRows(votes.data(), weights.data(), rows, winners.data());
  std::printf("%u of %u rows are wrong\n", wrong, rows);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
