#include "kernels/mfma/gemm_host.h"

namespace regwave::suite {
namespace {

const Registration
    Kernel({.summary = "A dense bfloat16 GEMM with MFMA", .targets = AllCdna, .expectations = needsNoAgprs()},
           checkDenseGemm<Bf16>);

} // namespace
} // namespace regwave::suite
