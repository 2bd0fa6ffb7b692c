#include "kernels/mfma/gemm_host.h"

namespace regwave::suite {
namespace {

const Registration
    Kernel({.summary = "A dense half-precision GEMM with MFMA", .targets = AllCdna, .expectations = needsNoAgprs()},
           checkDenseGemm<F16>);

} // namespace
} // namespace regwave::suite
