// Results as they are read back from files. The dashboard, the exports and `regwave diff` all start from these, so they
// treat a run that has just ended and one of last year alike.
#pragma once

#include "host/harness/metrics.h"
#include "host/harness/modes.h"
#include "host/harness/provenance.h"

namespace regwave {

struct KernelResult {
  std::string name, symbol;
  unsigned waveSize = 64;
  std::string occupancyLimit{};
  std::map<const Metric *, double> figures{};
  std::map<std::string, double> secondsByCause{};
  std::string listing{}; ///< Packed; see listing.h.

  std::optional<double> operator[](const Metric &metric) const;
  /// The metric of its time, which is measured or modelled. Null if it was not launched.
  const Metric *timeMetric() const;
};

struct CellResult {
  std::string subject, mode, baseline, target;
  Outcome outcome = Outcome::Passed;
  std::string reason{};
  std::vector<std::string> unmetExpectations{};
  std::vector<KernelResult> kernels{};

  bool passed() const { return outcome == Outcome::Passed; }
  /// Such as "rc6, regwave, gfx942".
  std::string title() const { return subject + ", " + mode + ", " + target; }
  /// The subject, and the kernel's name where that is another.
  std::string nameOf(const KernelResult &kernel) const;
};

/// What identifies a cell in any file: its subject, mode and target.
using CellKey = std::tuple<std::string, std::string, std::string>;

/// The contents of one file, or of several that were taken at one revision.
struct Results {
  std::vector<Provenance> runs; ///< One for each file.
  std::vector<Mode> modes;
  std::vector<CellResult> cells;

  const Provenance &latestRun() const { return runs.back(); }
  std::map<CellKey, const CellResult *> index() const;
};

/// Throws an Error that starts with `origin` for anything but what results/schema.json describes.
Results parseResults(std::string_view json, const std::string &origin);

/// Orders files by date, and joins those of one revision unless they give different figures for a cell.
std::vector<Results> historyOf(std::vector<Results> files);

} // namespace regwave
