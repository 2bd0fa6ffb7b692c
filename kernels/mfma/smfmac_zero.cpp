#include "kernels/mfma/gemm_host.h"

namespace regwave::suite {
namespace {

const Registration
    Kernel({.summary = "One SMFMAC with a zero accumulator", .targets = SinceCdna3, .expectations = needsNoAgprs()},
           checkSparseGemm<F16, 1, 32>);

} // namespace
} // namespace regwave::suite
