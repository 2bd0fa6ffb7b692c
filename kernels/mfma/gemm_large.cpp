#include "kernels/mfma/gemm_host.h"

namespace regwave::suite {
namespace {

const Registration Kernel({.summary = "A GEMM so large that AGPRs win",
                           .targets = AllCdna,
                           .expectations = {atLeast("regwave", "agprs", 240), exactly("regwave", "scratch_bytes", 0),
                                            exactly("mfma-agpr", "scratch_bytes", 0),
                                            atLeast("mfma-vgpr", "scratch_bytes", 1)}},
                          checkDenseGemm<F16, 3, 5>);

} // namespace
} // namespace regwave::suite
