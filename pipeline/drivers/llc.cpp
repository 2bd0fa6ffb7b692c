// regwave-llc: llc with the plugin.
#include "pipeline/drivers/driver.h"

#include <algorithm>

namespace regwave {
namespace {

Arguments llcArguments(const CommandLine &line) {
  Arguments arguments;
  if (line.needsPlugin()) {
    arguments = {"-load=" + pluginPath().string()};
    arguments.insert(arguments.end(), line.plugin.begin(), line.plugin.end());
  }
  // Dropping -mllvm lets one list of flags serve both drivers.
  std::ranges::remove_copy(line.stock, std::back_inserter(arguments), "-mllvm");
  return arguments;
}

} // namespace
} // namespace regwave

int main(int argc, char **argv) { return regwave::runDriver(argc, argv, "llc", regwave::llcArguments); }
