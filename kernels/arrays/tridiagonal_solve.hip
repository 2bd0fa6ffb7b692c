// Each work-item solves one column of an implicit diffusion step with the Thomas algorithm, which needs two arrays
// between its sweeps.
#include "kernels/device_code.h"

constexpr unsigned MaxOrder = 40;

/// Row i of a work-item is at i * items + item: the elements below, on and above the diagonal, and the right-hand side.
extern "C" __global__ __launch_bounds__(256) void tridiagonal_solve(float *__restrict__ solutions,
                                                                    const Vector<float, 4> *__restrict__ rows,
                                                                    unsigned order, unsigned items) {
  const unsigned item = globalIndex();
  if (item >= items) return;
  REGWAVE_VGPR float uppers[MaxOrder];
  REGWAVE_VGPR float sides[MaxOrder];
  float upper = 0, side = 0;
  for (unsigned i = 0; i < order; ++i) {
    const Vector<float, 4> row = rows[i * items + item];
    const float scale = 1 / (row.y - row.x * upper);
    uppers[i] = upper = row.z * scale;
    sides[i] = side = (row.w - row.x * side) * scale;
  }
  float x = 0;
  for (unsigned i = order; i-- > 0;) solutions[i * items + item] = x = sides[i] - uppers[i] * x;
}
