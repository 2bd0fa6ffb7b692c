// Each column of a table is a vote for one candidate, with a weight in each row. Who wins each row?
#pragma once

#include <algorithm>
#include <random>

constexpr unsigned Columns = 128, Candidates = 40, WorkgroupSize = 64;

#ifdef __HIP__
__global__ void findWinners(const unsigned *votes, const unsigned *weights, unsigned rows, unsigned *winners);
#endif

/// The weights are stored column by column.
inline void fillInputs(unsigned *votes, unsigned *weights, unsigned rows) {
  std::minstd_rand random;
  std::generate_n(votes, Columns, [&] { return random() % Candidates; });
  std::generate_n(weights, Columns * rows, [&] { return random() % 1000; });
}

/// A tie goes to the first candidate.
inline unsigned wrongRows(const unsigned *votes, const unsigned *weights, unsigned rows, const unsigned *winners) {
  unsigned wrong = 0;
  for (unsigned row = 0; row < rows; ++row) {
    unsigned totals[Candidates] = {};
    for (unsigned column = 0; column < Columns; ++column) totals[votes[column]] += weights[column * rows + row];
    wrong += winners[row] != std::max_element(totals, totals + Candidates) - totals;
  }
  return wrong;
}
