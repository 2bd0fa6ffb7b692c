// Runs a HIP program with the drop-in runtime in place of the system's.
#pragma once

#include "host/run/records.h"
#include "host/run/settings.h"
#include "support/process.h"

namespace regwave {

struct SimulatedRun {
  ProcessResult process;
  Records records;
};

/// `root` holds lib/regwave/, and `start` is runAttached or runCaptured. Throws, before anything runs, if the program
/// is truncated or foreign, or holds no code for a GPU that can be simulated.
SimulatedRun simulate(const Path &root, Command command, RunSettings settings, ProcessResult (*start)(const Command &));

} // namespace regwave
