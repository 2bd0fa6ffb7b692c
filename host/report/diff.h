// What changed between two files of results, and whether that should fail a CI job.
#pragma once

#include "host/report/document.h"
#include "host/report/totals.h"

namespace regwave {

/// How much worse one figure of any one kernel may get.
struct Threshold {
  const Metric *metric; ///< Null for the time, be it measured or modelled.
  double share;
};

/// "5" for the time, or "scratch_bytes=0", in per cent. Throws as bad input.
Threshold parseThreshold(std::string_view text);

/// Keeps the cells of `mode`, and renames it `as`, so that it can be compared with another mode.
Results onlyMode(Results results, const std::string &mode, const std::string &as);

class Diff {
public:
  /// Throws as bad input if the two have no cell in common, or a threshold has nothing to judge.
  Diff(const Results &before, const Results &after, std::span<const Threshold> thresholds);
  Diff(const Diff &) = delete;
  Diff &operator=(const Diff &) = delete;

  bool hasRegression() const { return !broken.empty() || !regressions.empty(); }
  void print(Document document) const;

private:
  void pairCells();
  void apply(const Threshold &threshold);

  const Results &before, &after;
  std::vector<KernelPair> pairs;
  size_t shared = 0;
  std::vector<const Cell *> broken, mended;
  std::vector<FigureChange> regressions;
};

} // namespace regwave
