// Independent jobs on all cores, with progress on standard error.
#pragma once

#include <functional>
#include <string_view>

namespace regwave {

/// Calls `job` for each index below `count`. `threads` of 0 uses every core. If a job throws, no more are started and
/// the exception is thrown again here.
void runJobs(std::string_view activity, size_t count, unsigned threads, const std::function<void(size_t)> &job);

} // namespace regwave
