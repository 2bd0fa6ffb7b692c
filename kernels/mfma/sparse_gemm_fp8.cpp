#include "kernels/mfma/gemm_host.h"

namespace regwave::suite {
namespace {

const Registration
    Kernel({.summary = "A 2:4 sparse FP8 GEMM with SMFMAC", .targets = SinceCdna3, .expectations = needsNoAgprs()},
           checkSparseGemm<Fp8>);

} // namespace
} // namespace regwave::suite
