// What a journal keeps of a suite: results without cells in its header, and then a cell for each unit.
#pragma once

#include "host/harness/cluster/journal.h"
#include "host/harness/results.h"

namespace regwave::cluster {

llvm::json::Value asCommon(const Results &withoutCells);
llvm::json::Value asUnit(const Cell &cell);

/// The cells of these shards, in the order of an unsharded run. Throws as bad input if a journal is damaged.
Results joinSuite(std::span<const Work> shards);

} // namespace regwave::cluster
