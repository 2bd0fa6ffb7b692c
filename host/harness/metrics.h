// The one list of figures, from which tables, JSON, benchmark counters and expectations take their names.
#pragma once

#include <span>
#include <string>

namespace regwave {

struct Metric {
  enum Unit { Count, Bytes, Seconds };
  enum Better { Lower, Higher };

  std::string_view key;
  std::string_view heading, subheading; ///< The comparison table leaves out a metric that has no heading.
  Unit unit;
  Better better;

  /// Both headings, such as "scratch bytes", or else the key in words.
  std::string label() const;
  /// A relative difference below this shows nothing.
  double resolution() const;
};

enum class Change { Same, Inconclusive, Helped, Hurt };

Change changeOf(const Metric &metric, double before, double after);

std::span<const Metric> allMetrics();

/// Throws as bad input if there is none.
const Metric &metricNamed(std::string_view key);

} // namespace regwave
