// A wave keeps a 64 x 64 tile of a dense 8-bit integer GEMM in four accumulators.
#include "kernels/mfma/gemm_device.h"

extern "C" __global__ __launch_bounds__(64) void gemm_i8(DenseOperands<I8> operands) { denseGemm<2, 2>(operands); }
