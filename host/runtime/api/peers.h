#pragma once

namespace regwave::hip {

struct Runtime;

/// Ends the access of the device to its peers, and theirs to it.
void endPeerAccess(Runtime &runtime, unsigned device);

} // namespace regwave::hip
