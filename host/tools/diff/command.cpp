#include "host/report/diff.h"
#include "host/tools/cli/commands.h"

namespace regwave::cli {
namespace {

struct Options {
  std::string before, after;
  std::string modeBefore, modeAfter;
  Strings thresholds{"time=5"};
  std::string markdown;
};

void addOptions(Parser &parser, Options &options) {
  parser.positional("OLD", options.before, "Results of suite or compare").required();
  parser.positional("NEW", options.after, "Later results").required();
  parser.list("--threshold", options.thresholds, "FIGURE=PERCENT that a kernel may lose (default: time=5)");
  parser.text("--mode", "MODE", options.modeAfter, "Compare only this mode");
  parser.text("--old-mode", "MODE", options.modeBefore, "Take another mode from OLD").needs("--mode");
  parser.output("--markdown", options.markdown, "Also write it in Markdown");
}

int run(const Options &options) {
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

} // namespace

Subcommand diffCommand() { return {"diff", "Compare two files of results, and fail on a regression", addOptions, run}; }

} // namespace regwave::cli
