// What the calls that allocate memory have in common.
#pragma once

#include "host/runtime/allocations.h"

#include <hip/hip_runtime_api.h>

namespace regwave::hip {

/// The allocation that starts at `start`, which is now being freed. Freeing it a second time is a finding of `bounds`.
Allocation &beginFree(Runtime &runtime, const void *start);

/// Waits for the work of the allocation's device, and then frees it.
void finishFree(Runtime &runtime, const Allocation &allocation);

/// These refuse a device that does not exist with `error`.
unsigned deviceOr(Runtime &runtime, int device, hipError_t error);
unsigned deviceAt(Runtime &runtime, const hipMemLocation &location, hipError_t error = hipErrorInvalidValue);

} // namespace regwave::hip
