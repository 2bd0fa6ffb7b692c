// The one list of figures, from which tables, JSON, benchmark counters and expectations take their names.
#pragma once

#include "host/harness/cell.h"

namespace regwave {

struct Metric {
  enum Unit { Count, Bytes, Seconds };
  enum Better { Lower, Higher };

  std::string_view key;
  std::string_view heading, subheading; ///< The comparison table leaves out a metric that has no heading.
  Unit unit;
  Better better;
  /// Absent for a figure of execution if the kernel was not run.
  std::optional<double> (*of)(const KernelFigures &);

  /// Both headings, such as "scratch bytes", or else the key in words.
  std::string label() const;
  /// A relative difference below this shows nothing.
  double resolution() const;
};

enum class Change { Same, Inconclusive, Helped, Hurt };

Change changeOf(const Metric &metric, double before, double after);

std::span<const Metric> allMetrics();

/// Whichever time the kernel has, measured or modelled. Throws as bad input if it was not launched.
const Metric &timeMetricOf(const KernelFigures &figures);

/// Throws as bad input if there is none.
const Metric &metricNamed(std::string_view key);

} // namespace regwave
