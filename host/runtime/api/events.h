#pragma once

#include "host/runtime/order/streams.h"

namespace regwave::hip {

/// As hipEventRecord.
void recordEvent(Runtime &runtime, hipEvent_t handle, hipStream_t stream);

} // namespace regwave::hip
