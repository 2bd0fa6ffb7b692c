// What the commands that make results print, and the files that they write.
#pragma once

#include "host/report/history.h"
#include "host/tools/cli/parser.h"

namespace regwave::cli {

/// Each is a file to write, or empty.
struct ExportOptions {
  std::string html = "regwave-report.html", junit, csv, markdown, lnt;

  bool operator==(const ExportOptions &) const = default;
};

struct PublishOptions : ExportOptions {
  bool json = false;
  std::string output, details, revision;

  bool operator==(const PublishOptions &) const = default;
};

void addExportOptions(Parser &parser, ExportOptions &options);
void addPublishOptions(Parser &parser, PublishOptions &options);

void writeExports(History history, const ExportOptions &options);

/// The one that the user gave, or else that of the checkout that holds the working folder. Empty if there is none.
std::string revisionOf(const PublishOptions &options);

/// Prints the table or the JSON of a run that has ended, and writes its files, with the revision and the date added.
/// Returns the exit status.
int publish(Results results, const PublishOptions &options, unsigned jobs);

} // namespace regwave::cli
