// The check `bounds` for the host's own accesses: to device memory, to freed memory, and past the end of an allocation.
#pragma once

#include "simulator/memory.h"

namespace regwave::hip {

struct Runtime;

/// Reports an access at a device address where the host has nothing, and puts memory there so that the program can go
/// on. False if the host does have memory there.
bool reportStrayAccess(Runtime &runtime, uint64_t address, bool isWrite);

/// No fault shows an overrun that stays within an allocation's last page. So the rest of that page gets a pattern,
/// which is checked when the allocation is freed and when the program ends.
void markSlack(const sim::Region &region);
void checkSlack(Runtime &runtime, const sim::Region &region);

} // namespace regwave::hip
