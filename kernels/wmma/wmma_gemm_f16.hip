// A wave keeps a 32 x 64 tile of a dense half-precision GEMM in eight accumulators.
#include "kernels/wmma/gemm_device.h"

extern "C" __global__ __launch_bounds__(64) void wmma_gemm_f16(Operands<F16> operands) { gemm(operands); }
