#include "kernels/mfma/gemm_host.h"

namespace regwave::suite {
namespace {

const Registration
    Kernel({.summary = "A dense 8-bit integer GEMM with MFMA", .targets = SinceCdna3, .expectations = needsNoAgprs()},
           checkDenseGemm<I8>);

} // namespace
} // namespace regwave::suite
