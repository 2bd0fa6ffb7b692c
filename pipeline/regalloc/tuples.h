// Mends how the fast allocator treats tuples beside physical registers.
#pragma once

#include "pipeline/framework/pass.h"

namespace regwave {

/// Must precede a fast SGPR phase in any pipeline that coalesces.
extern const Pass GuardScalarTuples;

/// Must precede a fast VGPR phase in any pipeline that coalesces or pins registers.
extern const Pass GuardVectorTuples;

} // namespace regwave
