// What each command does to memory.
#pragma once

#include "host/runtime/order/task.h"

namespace regwave::hip {

struct Runtime;

/// Gives the task one turn, which has that stamp. False if it waits, and needs another.
bool perform(Runtime &runtime, const TaskRef &task, const Stamp &stamp);

/// Such as "kernel fill(int*)" or "a copy".
std::string describe(Runtime &runtime, const Command &command);

} // namespace regwave::hip
