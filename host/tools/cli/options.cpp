#include "host/tools/cli/options.h"

#include "host/launch/settings.h"
#include "simulator/checks/checks.h"

#include "llvm/ADT/StringExtras.h"

namespace regwave::cli {

void addJobsOption(Parser &parser, unsigned &jobs) {
  parser.count("-j,--jobs", jobs, "Jobs at a time (default: one for each core)");
}

void addFailuresOption(Parser &parser, std::string &folder) {
  parser.text("--failures", "FOLDER", folder, "Where to save what fails (default: " + folder + ")");
}

void addInstructionLimitOption(Parser &parser, uint64_t &limit) {
  parser.count("--max-instructions", limit, "End a launch that executes more wave instructions than this");
}

void addDevicesOption(Parser &parser, unsigned &devices) {
  parser.count("--devices", devices,
               "GPUs to simulate, all alike, up to " + std::to_string(RunSettings::MaxDevices) + " (default: 1)");
}

void addJsonOption(Parser &parser, bool &json) { parser.flag("--json", json, "Print JSON instead of the table"); }

void addCheckOption(Parser &parser, Strings &checks) {
  parser.list("--check", checks, "waitcnt, hazard, uninit, race, sync or all (default: sync); bounds is always on");
}

void addCheckOption(Parser &parser, Strings &checks, const std::string &defaults) {
  parser.list("--check", checks, "waitcnt, hazard, uninit, race, bounds or all (default: " + defaults + ")");
}

std::string checkList(const Strings &names) {
  std::string list = llvm::join(names, ",");
  sim::parseChecks(list);
  return list;
}

} // namespace regwave::cli
