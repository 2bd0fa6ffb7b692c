// Alpha-beta search of a game tree in each work-item. Lanes prune different branches, so each recursive call is made
// with its own EXEC mask.
#include "kernels/device_code.h"

constexpr unsigned Moves = 3;

/// The value of a position for the player to move. Its leaves are `span` adjacent scores.
__device__ int search(const int *leaves, unsigned span, int alpha, int beta) {
  if (span == 1) return *leaves;
  for (unsigned move = 0; move < Moves && alpha < beta; ++move)
    alpha = max(alpha, -search(leaves + move * (span / Moves), span / Moves, -beta, -alpha));
  return alpha;
}

extern "C" __global__ __launch_bounds__(256) void recursion(int *__restrict__ values, const int *__restrict__ leaves,
                                                            unsigned span) {
  constexpr int Infinity = 1 << 30;
  const unsigned item = globalIndex();
  values[item] = search(leaves + item * span, span, -Infinity, Infinity);
}
