// The pressure that a function would have if the moves chosen so far were made.
#pragma once

#include "pipeline/remat/values.h"

namespace regwave::remat {

/// A point is hot if its pressure is over the limit, and full if one more register would make it so.
class Ledger {
public:
  Ledger(const ValueGraph &graph, const LivePressure &pressure, const llvm::LiveIntervals &intervals);

  Pressure limit{};

  Pressure peak(Span span) const;
  int hotPoints(Bank bank, Span span) const { return pointsOver(limit[bank], bank, span); }
  int fullPoints(Bank bank, Span span) const { return pointsOver(limit[bank] - 1, bank, span); }
  void add(Bank bank, Span span, int registers);

  Point endOf(ValueId value) const { return ends[value]; }
  /// The hot points that the value would no longer cross if its life ended at `end`.
  int reliefOfEnding(ValueId value, Point end) const;
  /// The full points that it would come to cross if its life went on to `end`.
  int burdenOfKeeping(ValueId value, Point end) const;
  void setEnd(ValueId value, Point end);

private:
  int pointsOver(int level, Bank bank, Span span) const;
  /// Visits the parts of `window` in which the value is live if it is kept for long enough.
  void forEachSpan(ValueId value, Span window, llvm::function_ref<void(Span)> visit) const;

  const ValueGraph *graph;
  std::array<std::vector<int16_t>, Banks.size()> levels;
  std::vector<Point> ends;
};

} // namespace regwave::remat
