// The search for one kernel's choices. It builds and runs nothing: it proposes, and is told how each proposal did.
//
// It turns one knob at a time, from the best choices so far, and only those knobs that can matter to the kernel.
#pragma once

#include "host/harness/kernel_figures.h"
#include "pipeline/plan/plan.h"

#include <deque>

namespace regwave {

/// What stock LLVM does.
inline const Choices StockChoices{.passes = std::vector<std::string>{}};

class KernelSearch {
public:
  /// `stock` must have been launched, with workgroups of at most `largestWorkgroup` work-items.
  KernelSearch(const Gpu &gpu, const KernelFigures &stock, unsigned largestWorkgroup);

  /// Nothing when the search is over. The first is the launch bound alone, if the launches allow a tighter one.
  std::optional<Choices> propose();
  /// For a proposal that gave the right results.
  void consider(const Choices &choices, const KernelFigures &figures);
  /// Goes back to stock.
  void giveUp();

  const KernelFigures stock;
  const Choices &best() const { return bestChoices; }
  /// Absent if there is no tighter bound, or it failed.
  const std::optional<KernelFigures> &withBoundAlone() const { return boundAlone; }

private:
  enum Knob { Bound, Arrays, Remat, MfmaForm, Occupancy, Scheduling, Allocation, NoBound, Done };

  std::vector<Choices> turn(Knob knob, const Choices &from) const;
  /// 0 unless fewer registers would give the launches another wave.
  unsigned nextOccupancy() const;
  bool isBetter(const Choices &choices, const KernelFigures &figures) const;

  const Gpu *gpu;
  unsigned largestWorkgroup;
  std::optional<unsigned> bound;
  bool mayUseMfma;
  Choices bestChoices = StockChoices;
  KernelFigures bestFigures;
  std::optional<KernelFigures> boundAlone;
  int nextKnob = Bound;
  std::deque<Choices> pending;
  std::vector<Choices> tried{StockChoices};
};

} // namespace regwave
