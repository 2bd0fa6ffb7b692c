// Made-up results, for the tests of what reads them.
#pragma once

#include "host/harness/execution.h"
#include "host/harness/results.h"
#include "tests/testing.h"

namespace regwave::testing {

/// A cell that passed on gfx942, with one kernel that is named like it, and has 8 waves for each SIMD.
inline Cell sampleCell(const std::string &name, const std::string &mode, unsigned scratch, double seconds) {
  KernelFigures figures = figuresOf(gpuNamed("gfx942"), {.name = name, .scratchBytes = scratch});
  addSimulated(figures, {.launches = 1, .modelledSeconds = seconds});
  return {name, mode, "stock", "gfx942", {}, {figures}};
}

/// `day` is one of January's, in two digits.
inline std::string sampleJson(const std::vector<Cell> &cells, const std::string &revision = "v1",
                              const std::string &day = "01") {
  const Provenance run{.compiler = "clang", .revision = revision, .date = "2026-01-" + day + "T12:00:00Z"};
  return formatResults(resultsOf(run, selectModes(std::vector<std::string>{"regwave"}), cells));
}

} // namespace regwave::testing
