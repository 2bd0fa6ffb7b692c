// Each work-item solves a small dense system by elimination with partial pivoting. Only the pivot's row differs
// between lanes.
#include "kernels/device_code.h"

constexpr unsigned MaxOrder = 7, Stride = MaxOrder + 1;

/// A system is its rows, each followed by its right-hand side. Element i of a work-item is at i * items + item.
extern "C" __global__ __launch_bounds__(256) void pivoted_solve(float *__restrict__ solutions,
                                                                const float *__restrict__ systems, unsigned order,
                                                                unsigned items) {
  const unsigned item = globalIndex();
  if (item >= items) return;
  REGWAVE_VGPR float m[MaxOrder * Stride];
  for (unsigned row = 0; row < order; ++row)
    for (unsigned column = 0; column <= order; ++column)
      m[row * Stride + column] = systems[(row * (order + 1) + column) * items + item];

  for (unsigned step = 0; step < order; ++step) {
    unsigned pivot = step;
    float largest = 0;
    for (unsigned row = step; row < order; ++row)
      if (const float size = __builtin_fabsf(m[row * Stride + step]); size > largest) largest = size, pivot = row;

    const float scale = 1 / m[pivot * Stride + step];
    for (unsigned column = step; column <= order; ++column) {
      const float value = m[pivot * Stride + column];
      m[pivot * Stride + column] = m[step * Stride + column];
      m[step * Stride + column] = value * scale;
    }
    for (unsigned row = 0; row < order; ++row) {
      if (row == step) continue;
      const float factor = m[row * Stride + step];
      for (unsigned column = step + 1; column <= order; ++column)
        m[row * Stride + column] -= factor * m[step * Stride + column];
    }
  }
  for (unsigned row = 0; row < order; ++row) solutions[row * items + item] = m[row * Stride + order];
}
