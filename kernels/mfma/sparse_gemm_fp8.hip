// A wave keeps a 16 x 64 tile of a 2:4 sparse FP8 GEMM in four accumulators.
#include "kernels/mfma/gemm_device.h"

extern "C" __global__ __launch_bounds__(64) void sparse_gemm_fp8(SparseOperands<Fp8> operands) {
  sparseGemm<4>(operands);
}
