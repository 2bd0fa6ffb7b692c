// The operating system takes no fault on a guarded page: it fails the call. So the C library's functions that hand it a
// buffer are redirected here, where the access is judged and its pages are opened first.
#pragma once

#include "host/runtime/checks/redirects.h"

#include <vector>

namespace regwave::hip {

std::vector<Redirect> systemCallRedirects();

} // namespace regwave::hip
