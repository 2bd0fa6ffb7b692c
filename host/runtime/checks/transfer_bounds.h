// The check `bounds` for copies and fills.
#pragma once

#include "host/runtime/order/task.h"

namespace regwave::hip {

struct Runtime;

/// The region in which the bytes start, which for the program's ordinary memory is an empty one. Nothing, after a
/// finding, if they have been freed or leave their allocation. Mappings of virtual memory that adjoin count as one.
std::optional<sim::Region> regionOfTransfer(Runtime &runtime, const Task &task, uint64_t address, uint64_t bytes);

/// The same for a call that has yet to submit `command`. It refuses where that gives nothing.
sim::Region requireRegion(Runtime &runtime, const Command &command, uint64_t address, uint64_t bytes);

/// Refuses, after a finding, bytes of virtual memory that no device may read, or write.
void requireAccess(Runtime &runtime, const Command &command, uint64_t address, uint64_t bytes, bool isWritten);

} // namespace regwave::hip
