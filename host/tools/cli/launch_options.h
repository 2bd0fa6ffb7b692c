// From the command line and the launch file to what is built and run. The command line wins.
#pragma once

#include "host/harness/kernel_build.h"
#include "host/harness/machine.h"
#include "host/tools/cli/kernel_commands.h"

#include "llvm/ADT/StringExtras.h"

namespace regwave::cli {

inline exec::LaunchFile launchOf(const LaunchOptions &options) {
  exec::LaunchFile launch = exec::readLaunchFile(options.launch);
  launch.perturbation = options.perturbation.value_or(launch.perturbation);
  return launch;
}

inline exec::BuildOptions buildOptionsOf(const LaunchOptions &options, const exec::LaunchFile &launch) {
  return {.target = options.arch.empty() ? launch.target : options.arch,
          .mode = options.mode.empty() ? launch.mode : options.mode,
          .llc = options.llc,
          .flags = options.llcFlags,
          .kernel = launch.kernel};
}

inline exec::RunOptions runOptionsOf(const LaunchOptions &options) {
  return {.checks = llvm::join(options.checks, ","), .maxInstructions = options.maxInstructions};
}

} // namespace regwave::cli
