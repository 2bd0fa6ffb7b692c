#include "host/report/stats.h"
#include "host/report/text_table.h"
#include "host/tools/cli/commands.h"
#include "host/tools/cli/options.h"
#include "support/error.h"
#include "target/fat_binary.h"
#include "target/generic.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

namespace regwave::cli {
namespace {

struct Options {
  std::string file;
  bool json = false;
};

void addOptions(Parser &parser, Options &options) {
  parser.positional("FILE", options.file, "A program, library, object file, bundle or code object").required();
  addJsonOption(parser, options.json);
}

int run(const Options &options) {
  std::vector<TargetCode> targets;
  const std::vector<DeviceImage> images = findDeviceImages(readFile(options.file), options.file);
  auto isKnown = [](const DeviceImage &image) { return !gpusRunning(image.targetId).empty(); };
  std::set<std::string> unknown;
  for (const DeviceImage &image : images)
    if (isKnown(image) || llvm::none_of(images, isKnown))
      targets.push_back({image.targetId, readCodeObject(image.bytes, options.file)});
    else if (unknown.insert(image.targetId).second)
      llvm::errs() << "regwave: note: " << image.targetId << " is not supported, and is left out\n";
  if (targets.empty()) throw Error(Status::BadInput, options.file + " holds no GPU code");
  if (options.json)
    llvm::outs() << statsAsJson(targets);
  else
    printStats(standardOutput(), targets);
  return 0;
}

} // namespace

Subcommand statsCommand() {
  return {"stats", "Show each kernel's registers, scratch, LDS, spills and occupancy", addOptions, run};
}

} // namespace regwave::cli
