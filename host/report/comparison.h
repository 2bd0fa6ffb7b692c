// The table that `suite`, `compare` and `tune` print.
#pragma once

#include "host/harness/cell.h"

#include "llvm/Support/raw_ostream.h"

namespace regwave {

/// Each kernel in each mode, what each mode helped and hurt, and why any cell did not pass. The cells of one subject
/// and target must stand together.
void printComparison(llvm::raw_ostream &out, std::span<const Cell> cells);

} // namespace regwave
