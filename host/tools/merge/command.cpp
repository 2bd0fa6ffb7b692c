#include "host/tools/fuzz/command.h"
#include "host/harness/cluster/suite_journal.h"
#include "host/tools/cli/commands.h"
#include "host/tools/cli/publish.h"

namespace regwave::cli {
namespace {

struct Options : PublishOptions {
  Strings paths;
};

void addOptions(Parser &parser, Options &options) {
  parser.positional("PATH", options.paths, "Their --state folders, or the journals in them (default: regwave-state)");
  addPublishOptions(parser, options);
}

bool asksForOutput(PublishOptions given) {
  const PublishOptions defaults;
  if (given.html.empty()) given.html = defaults.html; // --no-html asks for nothing.
  return given != defaults;
}

int run(const Options &options) {
  const std::vector<cluster::Work> shards =
      cluster::gather(options.paths.empty() ? Strings{DefaultStateFolder} : options.paths);
  if (cluster::commandOf(shards.front().header.settings) == "suite")
    return publish(cluster::joinSuite(shards), options, 1);
  if (asksForOutput(options))
    throw Error(Status::BadInput, "these are shards of `regwave fuzz`, which merge only prints");
  return presentCampaign(shards);
}

} // namespace

Subcommand mergeCommand() {
  return {"merge", "Join the shards of a suite or a fuzzing campaign into one result", addOptions, run};
}

} // namespace regwave::cli
