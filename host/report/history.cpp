#include "host/report/history.h"

#include "llvm/ADT/STLExtras.h"

namespace regwave {
namespace {

bool agree(const Cell &first, const Cell &second) {
  return first.verdict.outcome == second.verdict.outcome &&
         std::ranges::equal(first.kernels, second.kernels, {}, &KernelFigures::values, &KernelFigures::values);
}

/// Adds `file` to `results` if it is more of the same, and says whether it was.
bool join(Results &results, Results &file) {
  if (results.latestRun().revision != file.latestRun().revision) return false;
  const auto known = results.index();
  for (const Cell &cell : file.cells)
    if (auto found = known.find(keyOf(cell)); found != known.end() && !agree(*found->second, cell)) return false;

  const auto added = file.index();
  std::erase_if(results.cells, [&](const Cell &cell) { return added.contains(keyOf(cell)); });
  std::ranges::move(file.cells, std::back_inserter(results.cells));
  for (const Mode &mode : file.modes)
    if (std::ranges::count(results.modes, mode.name, &Mode::name) == 0) results.modes.push_back(mode);
  llvm::append_range(results.runs, file.runs);
  return true;
}

} // namespace

std::vector<Results> historyOf(std::vector<Results> files) {
  std::multimap<std::string, Results *> byDate;
  for (Results &file : files) byDate.emplace(file.latestRun().date, &file);
  std::vector<Results> history;
  for (Results *file : llvm::make_second_range(byDate))
    if (history.empty() || !join(history.back(), *file)) history.push_back(std::move(*file));
  return history;
}

} // namespace regwave
