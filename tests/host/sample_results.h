// Made-up results, for the tests of what reads them.
#pragma once

#include "host/report/report.h"
#include "tests/testing.h"

namespace regwave::testing {

/// A cell that passed on gfx942, with one kernel that is named like it.
inline Cell sampleCell(const std::string &name, const std::string &mode, unsigned scratch, double seconds) {
  KernelFigures figures{{.name = name, .scratchBytes = scratch}, {8, OccupancyLimit::Hardware}};
  figures.execution = Execution{.launches = 1, .modelledSeconds = seconds};
  return {name, mode, "stock", "gfx942", {}, {figures}};
}

/// `day` is one of January's, in two digits.
inline std::string sampleJson(const std::vector<Cell> &cells, const std::string &revision = "v1",
                              const std::string &day = "01") {
  return cellsAsJson(cells, selectModes(std::vector<std::string>{"regwave"}),
                     {.compiler = "clang", .revision = revision, .date = "2026-01-" + day + "T12:00:00Z"});
}

} // namespace regwave::testing
