// A wave keeps a 32 x 64 tile of a dense 8-bit integer GEMM in eight accumulators.
#include "kernels/wmma/gemm_device.h"

extern "C" __global__ __launch_bounds__(64) void wmma_gemm_i8(Operands<I8> operands) { gemm(operands); }
