// One SMFMAC and no loop. Unlike MFMA it cannot take a constant addend, so the zeros need registers of some bank.
#include "kernels/mfma/gemm_device.h"

extern "C" __global__ __launch_bounds__(64) void smfmac_zero(SparseOperands<F16> operands) {
  sparseGemm<1, 4>(operands);
}
