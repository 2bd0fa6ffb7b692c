// The command that replays a launch, for messages and for the comment at the top of a saved launch file.
#pragma once

#include "host/harness/kernel_build.h"
#include "host/harness/machine.h"

namespace regwave::exec {

/// The options that a launch file cannot hold, as `regwave exec` and `regwave reduce` take them.
std::vector<std::string> argumentsFor(const BuildOptions &build, const RunOptions &run);

/// Quoted for a POSIX shell.
std::string replayCommand(const Path &kernel, const Path &launch, const std::vector<std::string> &arguments = {});

} // namespace regwave::exec
