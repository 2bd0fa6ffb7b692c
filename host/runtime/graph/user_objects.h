// A user object is a destructor of the program's with a count of references, some of which graphs hold.
#pragma once

#include "host/runtime/graph/actions.h"

namespace regwave::hip {

/// Like ROCm, these do nothing to an object that is gone, or that has fewer references than are released.
bool retainUserObject(hipUserObject_t object, uint64_t count);
void releaseUserObject(hipUserObject_t object, uint64_t count);

bool hasUserObjects();
/// Those of the objects whose last reference has been released since the last call.
std::vector<hipHostNodeParams> takeDueDestructors();

} // namespace regwave::hip
