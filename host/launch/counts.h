// The names under which a launch's counts are stored: in the records of a run, and as figures in results.
#pragma once

#include "simulator/observers/counters.h"

#include "llvm/ADT/StringRef.h"

namespace regwave {

struct CountField {
  llvm::StringLiteral key;
  uint64_t sim::Counts::*member;
};

inline constexpr CountField CountFields[] = {
    {"waves", &sim::Counts::waves},
    {"instructions", &sim::Counts::instructions},
    {"matrix_instructions", &sim::Counts::matrixInstructions},
    {"agpr_copies", &sim::Counts::agprCopies},
    {"global_traffic_bytes", &sim::Counts::globalBytes},
    {"lds_traffic_bytes", &sim::Counts::ldsBytes},
    {"scratch_traffic_bytes", &sim::Counts::scratchBytes},
};
static_assert(std::size(CountFields) * sizeof(uint64_t) == sizeof(sim::Counts),
              "each count needs a row here, and one in host/harness/metrics.cpp");

} // namespace regwave
