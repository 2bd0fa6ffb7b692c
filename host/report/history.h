// Results of several revisions.
#pragma once

#include "host/harness/results.h"

namespace regwave {

/// From the oldest revision to the newest.
using History = std::span<const Results>;

/// Orders files by date, and joins those of one revision unless they give different figures for a cell.
std::vector<Results> historyOf(std::vector<Results> files);

} // namespace regwave
