// The subcommands that read results, and the files that they and `suite` and `compare` write.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace regwave {
struct Cell;
struct Mode;
struct Provenance;
} // namespace regwave

namespace regwave::cli {

/// Each is a file to write, or empty.
struct ExportOptions {
  std::string html = "regwave-report.html", junit, csv, markdown, lnt;
};

struct PublishOptions : ExportOptions {
  bool json = false;
  std::string output, details, revision;
};

struct ReportOptions : ExportOptions {
  std::vector<std::string> files;
};

struct DiffOptions {
  std::string before, after;
  std::string modeBefore, modeAfter;
  std::vector<std::string> thresholds{"time=5"};
  std::string markdown;
};

int report(const ReportOptions &options);
int diff(const DiffOptions &options);

/// The one that the user gave, or else that of the checkout that holds the working folder. Empty if there is none.
std::string revisionOf(const PublishOptions &options);

/// Prints the table or the JSON of a run that has ended, and writes its files. Adds the revision and the date to
/// `provenance`, and returns the exit status.
int publish(std::vector<Cell> cells, const std::vector<const Mode *> &modes, Provenance provenance,
            const PublishOptions &options, unsigned jobs);

} // namespace regwave::cli
