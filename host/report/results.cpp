#include "host/report/results.h"

#include "support/llvm_error.h"
#include "support/text.h"

#include "llvm/Support/JSON.h"

#include <set>

namespace regwave {

namespace json = llvm::json;

// llvm::json finds these by argument-dependent lookup, so they cannot be in an unnamed namespace.

static bool fromJSON(const json::Value &value, Outcome &outcome, json::Path path) {
  for (Outcome candidate : Outcomes)
    if (value.getAsString() == llvm::StringRef(nameOf(candidate))) return outcome = candidate, true;
  path.report("unknown outcome");
  return false;
}

static bool fromJSON(const json::Value &value, KernelResult &kernel, json::Path path) {
  constexpr double Largest = 0x1p63;
  json::ObjectMapper fields(value, path);
  if (!fields) return false;
  for (const Metric &metric : allMetrics()) {
    const json::Value *figure = value.getAsObject()->get(metric.key);
    if (!figure) continue;
    const double number = kernel.figures[&metric] = figure->getAsNumber().value_or(-1);
    if (number >= 0 && number < Largest) continue;
    path.field(metric.key).report("expected a number that is not negative");
    return false;
  }
  return fields.map("name", kernel.name) && fields.map("symbol", kernel.symbol) &&
         fields.map("wave_size", kernel.waveSize) && fields.map("occupancy_limit", kernel.occupancyLimit) &&
         fields.mapOptional("modelled_seconds_by_cause", kernel.secondsByCause) &&
         fields.mapOptional("listing", kernel.listing);
}

static bool fromJSON(const json::Value &value, CellResult &cell, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("subject", cell.subject) && fields.map("mode", cell.mode) &&
         fields.map("target", cell.target) && fields.map("outcome", cell.outcome) &&
         fields.mapOptional("reason", cell.reason) &&
         fields.mapOptional("unmet_expectations", cell.unmetExpectations) && fields.map("kernels", cell.kernels);
}

static bool fromJSON(const json::Value &value, Mode &mode, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("name", mode.name) && fields.map("baseline", mode.baseline) &&
         fields.map("flags", mode.flags) && fields.mapOptional("compiler", mode.compiler);
}

static bool fromJSON(const json::Value &value, Results &results, json::Path path) {
  json::ObjectMapper fields(value, path);
  Provenance &run = results.runs.emplace_back();
  return fields && fields.map("compiler", run.compiler) && fields.map("device", run.device) &&
         fields.mapOptional("revision", run.revision) && fields.mapOptional("date", run.date) &&
         fields.mapOptional("flags", run.flags) && fields.mapOptional("arguments", run.arguments) &&
         fields.map("modes", results.modes) && fields.map("cells", results.cells);
}

namespace {

constexpr int FormatVersion = 1;

CellKey keyOf(const CellResult &cell) { return {cell.subject, cell.mode, cell.target}; }

void linkCellsToModes(Results &results, const std::string &origin) {
  std::set<CellKey> seen;
  for (CellResult &cell : results.cells) {
    const auto mode = std::ranges::find(results.modes, cell.mode, &Mode::name);
    if (mode == results.modes.end())
      throw Error(Status::BadInput, origin + ": a cell has the mode '" + cell.mode + "', which is not among its modes");
    if (!seen.insert(keyOf(cell)).second)
      throw Error(Status::BadInput, origin + ": it has two cells for " + cell.title());
    cell.baseline = mode->baseline;
  }
}

bool agree(const CellResult &first, const CellResult &second) {
  return first.outcome == second.outcome &&
         std::ranges::equal(first.kernels, second.kernels, {}, &KernelResult::figures, &KernelResult::figures);
}

/// Adds `file` to `results` if it is more of the same, and says whether it was.
bool join(Results &results, Results &file) {
  if (results.latestRun().revision != file.latestRun().revision) return false;
  const auto known = results.index();
  for (const CellResult &cell : file.cells)
    if (auto found = known.find(keyOf(cell)); found != known.end() && !agree(*found->second, cell)) return false;

  const auto added = file.index();
  std::erase_if(results.cells, [&](const CellResult &cell) { return added.contains(keyOf(cell)); });
  std::ranges::move(file.cells, std::back_inserter(results.cells));
  for (const Mode &mode : file.modes)
    if (std::ranges::count(results.modes, mode.name, &Mode::name) == 0) results.modes.push_back(mode);
  llvm::append_range(results.runs, file.runs);
  return true;
}

} // namespace

std::optional<double> KernelResult::operator[](const Metric &metric) const {
  const auto found = figures.find(&metric);
  return found == figures.end() ? std::nullopt : std::optional(found->second);
}

const Metric *KernelResult::timeMetric() const {
  for (const auto &[metric, value] : figures)
    if (metric->unit == Metric::Seconds) return metric;
  return nullptr;
}

std::string CellResult::nameOf(const KernelResult &kernel) const {
  return kernel.name == subject ? subject : subject + ": " + kernel.name;
}

std::map<CellKey, const CellResult *> Results::index() const {
  std::map<CellKey, const CellResult *> byKey;
  for (const CellResult &cell : cells) byKey.emplace(keyOf(cell), &cell);
  return byKey;
}

Results parseResults(std::string_view text, const std::string &origin) {
  llvm::StringRef contents = text;
  contents.consume_front("\xef\xbb\xbf");
  const std::string foreign = origin + " does not hold results of `regwave suite` or `regwave compare`";
  if (isTooDeep(contents)) throw Error(Status::BadInput, foreign);
  const json::Value document = orThrow(json::parse(contents), foreign);
  const json::Object *top = document.getAsObject();
  if (!top || top->getString("format") != "regwave-results") throw Error(Status::BadInput, foreign);
  if (top->getInteger("version") != FormatVersion)
    throw Error(Status::Unsupported, origin + " is in a format that this version of regwave does not know");

  Results results;
  json::Path::Root root("results");
  if (!fromJSON(document, results, root)) orThrow(root.getError(), origin);
  linkCellsToModes(results, origin);
  return results;
}

std::vector<Results> historyOf(std::vector<Results> files) {
  std::multimap<std::string, Results *> byDate;
  for (Results &file : files) byDate.emplace(file.latestRun().date, &file);
  std::vector<Results> history;
  for (Results *file : llvm::make_second_range(byDate))
    if (history.empty() || !join(history.back(), *file)) history.push_back(std::move(*file));
  return history;
}

} // namespace regwave
