// A tile of 96 x 160 takes 240 registers, which leaves too few VGPRs for two steps' fragments.
#include "kernels/mfma/gemm_device.h"

extern "C" __global__ __launch_bounds__(64) void gemm_large(DenseOperands<F16> operands) { denseGemm<3, 5>(operands); }
