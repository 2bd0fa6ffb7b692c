// Figures and their changes as people read them.
#pragma once

#include "host/harness/metrics.h"
#include "host/report/text_table.h"
#include "support/text.h"

#include "llvm/ADT/STLExtras.h"

namespace regwave {

/// The metrics that tables show.
inline auto shownMetrics() {
  return llvm::make_filter_range(allMetrics(), [](const Metric &metric) { return !metric.heading.empty(); });
}

/// Such as "1,234", "5.50 MiB" or "33.2 us".
std::string formatFigure(const Metric &metric, double value);

/// Such as "-64.1%", "same", or "from 0".
std::string formatChange(double before, double after);

/// `text` in the colour of a gain or a loss. A loss is flagged too.
TextTable::Entry toned(std::string text, Change change);

/// The change as a percentage, or "inconclusive".
TextTable::Entry changeEntry(const Metric &metric, double before, double after);

} // namespace regwave
