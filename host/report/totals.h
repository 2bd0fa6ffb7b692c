// What changed between pairs of cells, in the manner of Mesa's shader-db.
#pragma once

#include "host/harness/results.h"
#include "host/report/text_table.h"

namespace regwave {

struct KernelPair {
  const Cell *cell; ///< Holds `after`.
  const KernelFigures *before, *after;
};

/// Adds the kernels that both cells have. Code that is not known to be right neither gains nor loses, so it adds none
/// unless both passed.
void pairKernels(const Cell &before, const Cell &after, std::vector<KernelPair> &pairs);

/// For each figure: its totals, their change over all kernels and over those affected, and how many kernels it helped
/// and hurt.
TextTable totalsTable(std::span<const KernelPair> pairs);

/// One figure of one kernel.
struct FigureChange {
  const KernelPair *pair;
  const Metric *metric;
  double before, after;

  /// By how much it is worse, as a share of `before`. Negative for a gain.
  double loss() const;
};

/// The conclusive changes of `metric`, from the worst loss to the best gain.
std::vector<FigureChange> changesOf(const Metric &metric, std::span<const KernelPair> pairs);

/// The few worst losses and best gains.
std::vector<FigureChange> largestChangesOfTime(std::span<const KernelPair> pairs);

TextTable changesTable(std::span<const FigureChange> changes);

} // namespace regwave
