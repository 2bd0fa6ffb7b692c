#pragma once

#include "support/error.h"

#include <hip/hip_runtime_api.h>

namespace regwave::hip {

struct Runtime;

/// For a refusal whose code the program is not handed, as with `<<<>>>`. The run fails with `reason`, unless the thread
/// goes on to get that code from hipGetLastError or hipPeekAtLastError.
void failUnlessNoticed(Runtime &runtime, hipError_t code, const Error &reason);

} // namespace regwave::hip
