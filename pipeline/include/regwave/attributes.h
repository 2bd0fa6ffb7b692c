// Marks for regwave's passes. Other compilers, and --regwave=stock, accept and ignore them.
#pragma once

/// Keeps a local array of a kernel in vector registers instead of scratch memory: `REGWAVE_VGPR float window[96];`
#ifdef __HIP_DEVICE_COMPILE__
#define REGWAVE_VGPR __attribute__((annotate("vgpr")))
#else
#define REGWAVE_VGPR
#endif

/// Forces where a kernel keeps its matrix accumulators: `__global__ REGWAVE_MFMA_AGPR_FORM void gemm(...)`.
/// REGWAVE_MFMA_AUTO_FORM lets regwave choose, whatever -regwave-mfma-form says.
#ifdef __HIP_DEVICE_COMPILE__
#define REGWAVE_MFMA_VGPR_FORM __attribute__((annotate("regwave-mfma-form=vgpr")))
#define REGWAVE_MFMA_AGPR_FORM __attribute__((annotate("regwave-mfma-form=agpr")))
#define REGWAVE_MFMA_AUTO_FORM __attribute__((annotate("regwave-mfma-form=auto")))
#else
#define REGWAVE_MFMA_VGPR_FORM
#define REGWAVE_MFMA_AGPR_FORM
#define REGWAVE_MFMA_AUTO_FORM
#endif
