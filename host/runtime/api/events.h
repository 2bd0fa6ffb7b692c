#pragma once

#include "host/runtime/order/streams.h"

namespace regwave::hip {

/// As hipEventRecord, except that in a capture it makes a node, which records the event in each launch.
void recordEvent(Runtime &runtime, hipEvent_t handle, hipStream_t stream);

} // namespace regwave::hip
