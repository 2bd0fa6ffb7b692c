#include "host/harness/cluster/suite_journal.h"

#include "llvm/Demangle/Demangle.h"

#include <set>

namespace regwave::cluster {
namespace {

namespace json = llvm::json;

/// Whatever is missing from a damaged journal stays missing, for the reader of results to name.
json::Object objectOf(const json::Value &value) { return value.getAsObject() ? *value.getAsObject() : json::Object(); }

// Version 1 nested the verdict and the execution, gave numbers for names, and had zeros for what was not known.

constexpr const char *Version1Outcomes[] = {"passed", "wrong", "could not compile", "could not run"};
constexpr const char *Version1Limits[] = {"hardware", "VGPRs", "SGPRs", "LDS", "workgroup size"};
constexpr const char *Version1Causes[] = {"alu",       "matrix",  "lds",      "memory_latency",
                                          "bandwidth", "scratch", "barriers", "launch"};

void nameNumber(json::Value &value, std::span<const char *const> names) {
  if (const std::optional<uint64_t> number = value.getAsUINT64(); number && *number < names.size())
    value = names[*number];
}

json::Object executionFromVersion1(json::Object execution) {
  if (const std::optional<double> seconds = execution.getNumber("measured_seconds")) {
    json::Object measured{{"launches", execution["launches"]}};
    if (*seconds > 0) measured["measured_seconds"] = *seconds;
    return measured;
  }
  execution.erase("measured_seconds");
  if (const json::Array *parts = execution.getArray("modelled_seconds_by_cause")) {
    json::Object causes;
    for (const auto &[cause, seconds] : llvm::zip(Version1Causes, *parts))
      if (seconds.getAsNumber() != 0) causes[cause] = seconds;
    execution["modelled_seconds_by_cause"] = std::move(causes);
  }
  return execution;
}

json::Object kernelFromVersion1(json::Object kernel) {
  for (const auto &[key, value] : executionFromVersion1(objectOf(kernel["execution"]))) kernel[key] = value;
  kernel["name"] = llvm::demangle(kernel.getString("symbol").value_or(""));
  nameNumber(kernel["occupancy_limit"], Version1Limits);
  return kernel;
}

json::Value cellFromVersion1(json::Object cell) {
  for (const auto &[key, value] : objectOf(cell["verdict"])) cell[key] = value;
  nameNumber(cell["outcome"], Version1Outcomes);
  if (json::Array *kernels = cell.getArray("kernels"))
    for (json::Value &kernel : *kernels) kernel = kernelFromVersion1(objectOf(kernel));
  return cell;
}

/// Tables rely on a cell's baseline standing before it, among the cells of its kernel and target.
void requireBaselines(std::span<const Cell> cells, const std::string &origin) {
  std::set<std::string> modes;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i && (cells[i].subject != cells[i - 1].subject || cells[i].target != cells[i - 1].target)) modes.clear();
    modes.insert(cells[i].mode);
    if (!modes.contains(cells[i].baseline))
      throw Error(Status::BadInput, origin + ": " + cells[i].subject + " lacks its mode " + cells[i].baseline);
  }
}

} // namespace

json::Value asCommon(const Results &withoutCells) { return llvm::cantFail(json::parse(formatResults(withoutCells))); }

json::Value asUnit(const Cell &cell) { return llvm::cantFail(json::parse(formatCell(cell))); }

Results joinSuite(std::span<const Work> shards) {
  std::map<uint64_t, json::Value> cells;
  for (const Work &shard : shards)
    for (const auto &[number, cell] : shard.units)
      cells.emplace(number, shard.header.version == 1 ? cellFromVersion1(objectOf(cell)) : cell);
  json::Object document = objectOf(shards.front().header.common);
  document["cells"] = json::Array(llvm::make_second_range(cells));
  const std::string origin = "a journal is damaged";
  Results results = resultsFrom(std::move(document), origin);
  requireBaselines(results.cells, origin);
  return results;
}

} // namespace regwave::cluster
