#include "host/report/figures.h"

#include "llvm/Support/FormatVariadic.h"

namespace regwave {
namespace {

/// Three significant digits, in the largest of `units` that leaves a whole part. Each is `step` times the last.
std::string scaled(double value, double step, llvm::ArrayRef<const char *> units) {
  for (; value >= 999.5 && units.size() > 1; units = units.drop_front()) value /= step;
  const char *format = value >= 99.95 ? "{0:F0} {1}" : value >= 9.995 ? "{0:F1} {1}" : "{0:F2} {1}";
  return llvm::formatv(format, value, units.front());
}

} // namespace

std::string formatFigure(const Metric &metric, double value) {
  if (metric.unit == Metric::Seconds) return scaled(value * 1e6, 1000, {"us", "ms", "s"});
  if (metric.unit == Metric::Bytes && value > 0) return scaled(value / 1024, 1024, {"KiB", "MiB", "GiB", "TiB"});
  return llvm::formatv("{0:N}", static_cast<uint64_t>(value));
}

std::string formatChange(double before, double after) {
  if (after == before) return "same";
  if (before == 0) return "from 0";
  return llvm::formatv("{0}{1:F1}%", after > before ? "+" : "", (after / before - 1) * 100);
}

TextTable::Entry toned(std::string text, Change change) {
  if (change == Change::Hurt) return {std::move(text), TextTable::Bad, /*isFlagged=*/true};
  return {std::move(text), change == Change::Helped ? TextTable::Good : TextTable::Plain};
}

TextTable::Entry changeEntry(const Metric &metric, double before, double after) {
  const Change change = changeOf(metric, before, after);
  return toned(change == Change::Inconclusive ? "inconclusive" : formatChange(before, after), change);
}

} // namespace regwave
