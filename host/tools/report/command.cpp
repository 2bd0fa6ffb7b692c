#include "host/tools/cli/reports.h"

#include "host/report/exports.h"
#include "host/report/listing.h"
#include "host/report/report.h"
#include "support/process.h"

#include "llvm/Support/Chrono.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"

namespace regwave::cli {
namespace {

std::string currentDate() {
  const auto now = llvm::sys::toUtcTime(std::time(nullptr));
  return llvm::formatv("{0:%Y-%m-%dT%H:%M:%SZ}", now);
}

/// Cells from a journal have them already.
std::vector<Cell> withoutListings(std::vector<Cell> cells) {
  for (Cell &cell : cells)
    for (KernelFigures &figures : cell.kernels) figures.listing.clear();
  return cells;
}

void writeExports(History history, const ExportOptions &options) {
  if (!options.junit.empty()) writeFile(options.junit, asJunit(history));
  if (!options.csv.empty()) writeFile(options.csv, asCsv(history));
  if (!options.markdown.empty()) writeFile(options.markdown, asMarkdown(history));
  if (!options.html.empty()) {
    writeFile(options.html, asDashboard(history));
    llvm::errs() << "regwave: the dashboard is in " << options.html << '\n';
  }
  // Last, because it alone can refuse the results.
  if (!options.lnt.empty()) writeFile(options.lnt, asLnt(history));
}

} // namespace

int report(const ReportOptions &options) {
  std::vector<Results> files;
  for (const std::string &file : options.files) {
    files.push_back(parseResults(readFile(file), file));
    for (const std::string &output : {options.html, options.junit, options.csv, options.markdown, options.lnt})
      if (std::error_code ignored; std::filesystem::equivalent(file, output, ignored))
        throw Error(Status::BadInput, "the report would overwrite its input, " + file);
  }
  writeExports(historyOf(std::move(files)), options);
  return 0;
}

std::string revisionOf(const PublishOptions &options) {
  if (!options.revision.empty() || !llvm::sys::findProgramByName("git")) return options.revision;
  return llvm::StringRef(runCaptured({"git", {"describe", "--always", "--dirty"}}).out).trim().str();
}

int publish(std::vector<Cell> cells, const Modes &modes, Provenance provenance, const PublishOptions &options,
            unsigned jobs) {
  if (provenance.revision.empty() || !options.revision.empty()) provenance.revision = revisionOf(options);
  provenance.date = currentDate();
  std::string json = cellsAsJson(withoutListings(cells), modes, provenance);
  if (options.json)
    llvm::outs() << json;
  else
    printComparison(standardOutput(), cells);
  llvm::outs().flush();
  if (!options.output.empty()) writeFile(options.output, json);

  if (!options.html.empty() || !options.details.empty()) {
    addListings(cells, jobs);
    json = cellsAsJson(cells, modes, provenance);
  }
  if (!options.details.empty()) writeFile(options.details, json);
  writeExports(std::array{parseResults(json, "this run")}, options);
  return static_cast<int>(statusOf(cells));
}

} // namespace regwave::cli
