#include "kernels/mfma/gemm_host.h"

namespace regwave::suite {
namespace {

const Registration Kernel({.summary = "A 2:4 sparse 8-bit integer GEMM with SMFMAC",
                           .targets = SinceCdna3,
                           .expectations = needsNoAgprs()},
                          checkSparseGemm<I8>);

} // namespace
} // namespace regwave::suite
