// Lets greedy take a phase of one function, where the fast allocator would run out of registers.
#pragma once

#include "pipeline/framework/pass.h"

namespace regwave {

/// Each precedes a fast phase, and the guard of that phase's tuples. The whole-wave phase needs none, because an
/// instruction has at most one of its registers.
extern const Pass FallBackForSgprs;
extern const Pass FallBackForVgprs;

} // namespace regwave
