// Giving the nodes of one graph the actions of another's.
#pragma once

#include "host/runtime/graph/actions.h"

namespace regwave::hip {

/// For a child graph. ROCm compares only the types of the nodes, in the order of their adding.
void updateChild(Graphs &all, hipGraph_t child, hipGraph_t source);

} // namespace regwave::hip
