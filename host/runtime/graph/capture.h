// Turns the work that streams are given into a graph.
#pragma once

#include "host/runtime/order/streams.h"

namespace regwave::hip {

/// These are for a stream that is being captured. The first returns false for a command that ROCm runs all the same,
/// such as a callback or a wait for a value.
bool capture(Runtime &runtime, Stream &stream, const Command &command);
void captureHostFunction(Stream &stream, hipHostFn_t function, void *data);
/// Makes a node that records the event in each launch.
void captureEventRecord(Runtime &runtime, Stream &stream, hipEvent_t event);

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
void refuseQueryDuringCapture(Runtime &runtime, Event &event);

/// For a stream that is about to be destroyed. If the capture began in it, that ends with no graph.
void leaveCapture(Runtime &runtime, Stream &stream);

} // namespace regwave::hip
