#include "kernels/mfma/gemm_host.h"

namespace regwave::suite {
namespace {

const Registration
    Kernel({.summary = "A dense FP8 GEMM with MFMA", .targets = SinceCdna3, .expectations = needsNoAgprs()},
           checkDenseGemm<Fp8>);

} // namespace
} // namespace regwave::suite
