// A wave keeps a 64 x 64 tile of a dense FP8 GEMM in four accumulators.
#include "kernels/mfma/gemm_device.h"

extern "C" __global__ __launch_bounds__(64) void gemm_fp8(DenseOperands<Fp8> operands) { denseGemm<2, 2>(operands); }
