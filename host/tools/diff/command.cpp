#include "host/tools/cli/reports.h"

#include "host/report/diff.h"

namespace regwave::cli {

int diff(const DiffOptions &options) {
  std::vector<Threshold> thresholds;
  std::ranges::transform(options.thresholds, std::back_inserter(thresholds), parseThreshold);
  auto read = [&](const std::string &file, const std::string &mode) {
    Results results = parseResults(readFile(file), file);
    return mode.empty() ? results : onlyMode(std::move(results), mode, options.modeAfter);
  };
  const Results before = read(options.before, options.modeBefore.empty() ? options.modeAfter : options.modeBefore),
                after = read(options.after, options.modeAfter);

  const Diff diff(before, after, thresholds);
  diff.print({standardOutput(), Document::Text});
  if (!options.markdown.empty()) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    diff.print({stream, Document::Markdown});
    writeFile(options.markdown, text);
  }
  return static_cast<int>(diff.hasRegression() ? Status::Finding : Status::Success);
}

} // namespace regwave::cli
