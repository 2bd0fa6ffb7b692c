// Turns the work that streams are given into a graph.
#pragma once

#include "host/runtime/order/streams.h"

namespace regwave::hip {

/// For a stream that is being captured.
void capture(Runtime &runtime, Stream &stream, Command command);

/// These return false, having done nothing, if no capture is concerned.
bool recordInCapture(Runtime &runtime, Event &event, Stream &stream);
bool waitInCapture(Runtime &runtime, Stream &stream, Event &event);

void refuseWaitDuringCapture(Runtime &runtime, Stream &stream);
void refuseWaitDuringCapture(Runtime &runtime, Event &event);
void leaveCapture(Runtime &runtime, Stream &stream);

} // namespace regwave::hip
