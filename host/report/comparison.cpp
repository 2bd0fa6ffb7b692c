#include "host/harness/metrics.h"
#include "host/report/report.h"
#include "host/report/text_table.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace regwave {
namespace {

using Cells = std::span<const Cell>;
using Entry = TextTable::Entry;
using enum TextTable::Tone;

auto shownMetrics() {
  return llvm::make_filter_range(allMetrics(), [](const Metric &metric) { return !metric.heading.empty(); });
}

/// Three significant digits, in the largest of `units` that leaves a whole part. Each is `step` times the last.
std::string scaled(double value, double step, llvm::ArrayRef<const char *> units) {
  for (; value >= 999.5 && units.size() > 1; units = units.drop_front()) value /= step;
  const char *format = value >= 99.95 ? "{0:F0} {1}" : value >= 9.995 ? "{0:F1} {1}" : "{0:F2} {1}";
  return llvm::formatv(format, value, units.front());
}

std::string format(const Metric &metric, double value) {
  if (metric.unit == Metric::Seconds) return scaled(value * 1e6, 1000, {"us", "ms", "s"});
  if (metric.unit == Metric::Bytes && value > 0) return scaled(value / 1024, 1024, {"KiB", "MiB", "GiB", "TiB"});
  return llvm::formatv("{0:N}", static_cast<uint64_t>(value));
}

/// The change as it is printed, so that none is called a gain or a loss and shown as 0.0%.
double percentChange(double ratio) { return std::round((ratio - 1) * 1000) / 10; }

TextTable::Tone toneOf(const Metric &metric, std::optional<double> value, std::optional<double> baseline) {
  if (!value || !baseline || *value == *baseline) return Plain;
  if (metric.unit == Metric::Seconds && percentChange(*value / *baseline) == 0) return Plain;
  return (*value > *baseline) == (metric.better == Metric::Higher) ? Good : Bad;
}

Entry marked(const std::string &text, TextTable::Tone tone = Plain) { return {text, tone, tone == Bad}; }

Entry changeOfTime(double ratio) {
  const double percent = percentChange(ratio);
  if (percent == 0) return marked("same");
  return marked(llvm::formatv("{0}{1:F1}%", percent > 0 ? "+" : "", percent), percent > 0 ? Bad : Good);
}

Entry verdictOf(const Cell &cell, const KernelFigures *figures) {
  if (!cell.verdict.passed()) return {std::string(nameOf(cell.verdict.outcome)), Bad};
  // A program that passes says nothing about a kernel that it does not use.
  return {figures && figures->execution ? "passed" : "not launched"};
}

/// What one mode did to the kernels that passed both in it and in its baseline.
struct Summary {
  struct Tally {
    unsigned helped = 0, hurt = 0;
  };
  std::map<const Metric *, Tally> tallies;
  double logTimeRatios = 0;
  unsigned kernels = 0;
};

class ComparisonTable {
public:
  explicit ComparisonTable(const std::string &target) : table(alignments()) {
    TextTable::Row top{{target, Strong}, {"verdict"}}, bottom{{}, {}};
    for (const Metric &metric : shownMetrics()) {
      top.push_back(marked(std::string(metric.heading)));
      bottom.push_back(marked(std::string(metric.subheading)));
    }
    top.push_back(marked("time vs"));
    bottom.push_back(marked("stock"));
    table.add(top);
    table.add(bottom);
  }

  void addSubject(Cells cells) {
    for (const Cell &cell : cells) summaries.try_emplace(cell.mode); // In the order of the rows.
    llvm::MapVector<llvm::StringRef, std::string> kernels;
    for (const Cell &cell : cells)
      for (const KernelFigures &figures : cell.kernels)
        kernels.insert({figures.kernel.name, figures.kernel.readableName()});
    if (kernels.empty()) kernels.insert({"", cells.front().subject});
    for (const auto &[symbol, name] : kernels) {
      table.add({{name, Strong}});
      for (const Cell &cell : cells)
        addRow(cell, *llvm::find_if(cells, [&](const Cell &other) { return other.mode == cell.baseline; }), symbol);
    }
  }

  void addSummaries() {
    if (llvm::none_of(summaries, [](const auto &entry) { return entry.second.kernels > 1; })) return;
    table.add({{}});
    table.add({{"Kernels helped/hurt, and the geometric mean of time", Strong}});
    for (auto &[mode, summary] : summaries) {
      if (summary.kernels == 0) continue;
      TextTable::Row row{{"  " + mode.str()}, {"of " + std::to_string(summary.kernels)}};
      for (const Metric &metric : shownMetrics()) {
        const auto [helped, hurt] = summary.tallies[&metric];
        row.push_back(marked(llvm::formatv("{0}/{1}", helped, hurt)));
      }
      row.push_back(changeOfTime(std::exp(summary.logTimeRatios / summary.kernels)));
      table.add(row);
    }
  }

  void print(llvm::raw_ostream &out) const { table.print(out); }

private:
  static std::vector<TextTable::Align> alignments() {
    std::vector<TextTable::Align> columns(llvm::range_size(shownMetrics()) + 3, TextTable::Right);
    columns[0] = columns[1] = TextTable::Left;
    return columns;
  }

  void addRow(const Cell &cell, const Cell &baseline, std::string_view symbol) {
    const KernelFigures *figures = cell.findKernel(symbol), *before = baseline.findKernel(symbol);
    TextTable::Row row{{"  " + cell.mode}, verdictOf(cell, figures)};
    // Figures of code that is not known to be right are shown, but are neither gains nor losses.
    const bool isComparable =
        figures && before && !cell.isBaseline() && cell.verdict.passed() && baseline.verdict.passed();
    Summary *summary = isComparable && figures->execution && before->execution ? &summaries[cell.mode] : nullptr;

    for (const Metric &metric : shownMetrics()) {
      const std::optional<double> value = figures ? metric.of(*figures) : std::nullopt;
      const TextTable::Tone tone = isComparable ? toneOf(metric, value, metric.of(*before)) : Plain;
      row.push_back(marked(value ? format(metric, *value) : "-", tone));
      if (summary) summary->tallies[&metric].helped += tone == Good, summary->tallies[&metric].hurt += tone == Bad;
    }
    if (summary) {
      const double ratio = figures->execution->modelledSeconds / before->execution->modelledSeconds;
      row.push_back(changeOfTime(ratio));
      summary->logTimeRatios += std::log(ratio);
      ++summary->kernels;
    }
    table.add(row);
  }

  TextTable table;
  llvm::MapVector<llvm::StringRef, Summary> summaries;
};

/// Calls `visit` with each run of cells that agree on `field`.
template <class Visit> void forEachRun(Cells cells, std::string Cell::*field, Visit visit) {
  while (!cells.empty()) {
    const size_t size =
        llvm::find_if(cells, [&](const Cell &cell) { return cell.*field != cells[0].*field; }) - cells.begin();
    visit(cells.first(size));
    cells = cells.subspan(size);
  }
}

void printIndented(llvm::raw_ostream &out, llvm::StringRef text) {
  constexpr size_t MaxLines = 30;
  llvm::SmallVector<llvm::StringRef> lines;
  text.rtrim().split(lines, '\n');
  for (llvm::StringRef line : llvm::ArrayRef(lines).take_front(MaxLines)) out << "  " << line << '\n';
  if (lines.size() > MaxLines) out << "  ... and " << lines.size() - MaxLines << " more lines, which --json gives\n";
}

void printReasons(llvm::raw_ostream &out, Cells cells) {
  const Cell *previous = nullptr;
  for (const Cell &cell : cells) {
    const std::string name = cell.subject + ", " + cell.mode + ", " + cell.target;
    if (!cell.verdict.passed()) {
      out << '\n' << name << ": " << nameOf(cell.verdict.outcome) << '\n';
      const bool isRepeat = previous && previous->verdict.reason == cell.verdict.reason;
      printIndented(out, isRepeat ? "for the same reason" : cell.verdict.reason);
      previous = &cell;
    }
    if (!cell.unmetExpectations.empty()) {
      out << '\n' << name << ": unmet expectation\n";
      printIndented(out, llvm::join(cell.unmetExpectations, "\n"));
    }
  }
}

void printTotals(llvm::raw_ostream &out, Cells cells) {
  llvm::ListSeparator comma;
  for (Outcome outcome : {Outcome::Passed, Outcome::Wrong, Outcome::CouldNotCompile, Outcome::CouldNotRun})
    if (size_t count = llvm::count_if(cells, [&](const Cell &cell) { return cell.verdict.outcome == outcome; }))
      out << comma << count << ' ' << nameOf(outcome);
  if (size_t count = llvm::count_if(cells, [](const Cell &cell) { return !cell.unmetExpectations.empty(); }))
    out << "; " << count << " with an unmet expectation";
  out << '\n';
}

} // namespace

void printComparison(llvm::raw_ostream &out, Cells cells) {
  forEachRun(cells, &Cell::target, [&](Cells ofTarget) {
    ComparisonTable table(ofTarget.front().target);
    forEachRun(ofTarget, &Cell::subject, [&](Cells ofSubject) { table.addSubject(ofSubject); });
    table.addSummaries();
    table.print(out);
    out << '\n';
  });
  out << "! is worse than stock at the same optimisation level. Scratch is for each lane, occupancy in waves for each\n"
         "SIMD. Times come from a model of the GPU, not from a measurement.\n";
  printReasons(out, cells);
  printTotals(out << '\n', cells);
}

} // namespace regwave
