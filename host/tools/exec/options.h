// The options of the commands that work on bare kernels. Where a launch file says otherwise, the command line wins.
#pragma once

#include "host/harness/kernel_build.h"
#include "host/harness/machine.h"
#include "host/tools/cli/parser.h"

namespace regwave::cli {

/// What `exec`, `fuzz` and `reduce` have in common.
struct KernelOptions {
  std::string llc;
  Strings llcFlags, checks;
};

/// What `exec` and `reduce` have in common.
struct LaunchOptions : KernelOptions {
  std::string kernel, launch, arch, mode;
  uint64_t maxInstructions = 0;
  std::optional<uint64_t> perturbation;
};

/// `defaultChecks` is for the help text.
void addKernelOptions(Parser &parser, KernelOptions &options, const std::string &defaultChecks);
void addLaunchOptions(Parser &parser, LaunchOptions &options, const std::string &defaultChecks);

exec::LaunchFile launchOf(const LaunchOptions &options);
exec::BuildOptions buildOptionsOf(const LaunchOptions &options, const exec::LaunchFile &launch);
exec::RunOptions runOptionsOf(const LaunchOptions &options);

} // namespace regwave::cli
