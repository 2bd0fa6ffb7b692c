// A wave keeps a 16 x 64 tile of a 2:4 sparse 8-bit integer GEMM in four accumulators.
#include "kernels/mfma/gemm_device.h"

extern "C" __global__ __launch_bounds__(64) void sparse_gemm_i8(SparseOperands<I8> operands) {
  sparseGemm<4>(operands);
}
