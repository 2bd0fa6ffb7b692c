// The threads that help with launches. They are kept, and stay awake for a moment after each launch, because starting
// or waking a thread takes as long as a short launch does.
#pragma once

#include <functional>

namespace regwave::sim {

/// Calls `work(true)`, and `work(false)` on each of `helpers` other threads that is ready before that has returned.
/// Waits for those calls, which must not throw.
void workTogether(unsigned helpers, const std::function<void(bool isCaller)> &work);

} // namespace regwave::sim
