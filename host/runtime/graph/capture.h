// Turns the work that streams are given into a graph.
#pragma once

#include "host/runtime/order/streams.h"

namespace regwave::hip {

/// For a stream that is being captured.
void capture(Runtime &runtime, Stream &stream, Command command);

/// These return false, having done nothing, if no capture is concerned.
bool recordInCapture(Runtime &runtime, Event &event, Stream &stream);
bool waitInCapture(Runtime &runtime, Stream &stream, Event &event);

/// hipMallocAsync and hipFreeAsync, for a stream that is being captured. The first gives the address.
uint64_t captureAllocation(Runtime &runtime, Stream &stream, size_t size);
void captureFree(Runtime &runtime, Stream &stream, uint64_t address);

/// A call that is refused by one of these also invalidates the captures that forbid it.
///
/// For the calls that allocate, free or register memory, which only relaxed captures allow.
void refuseUnsafeDuringCapture();
/// For the synchronous copies and fills, which use the null stream.
void refuseImplicitDuringCapture();
void refuseDeviceWaitDuringCapture();
void refuseWaitDuringCapture(Runtime &runtime, Stream &stream);
void refuseWaitDuringCapture(Runtime &runtime, Event &event);
void leaveCapture(Runtime &runtime, Stream &stream);

} // namespace regwave::hip
