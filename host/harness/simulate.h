// Runs a HIP program with the drop-in runtime in place of the system's.
#pragma once

#include "host/launch/records.h"
#include "host/launch/settings.h"
#include "support/process.h"

namespace regwave {

struct SimulatedRun {
  ProcessResult process;
  Records records;
};

/// Puts `entry` at the head of a list of paths in the command's environment.
void prependToVariable(Command &command, const char *variable, const std::string &entry);

/// Passes `settings` to whichever of regwave's libraries the command loads, and collects what that records.
SimulatedRun runRecorded(Command command, RunSettings settings, ProcessResult (*start)(const Command &));

/// `root` holds lib/regwave/, and `start` is runAttached or runCaptured. Throws, before anything runs, if the program
/// is truncated or foreign, or holds no code for a GPU that can be simulated.
SimulatedRun simulate(const Path &root, Command command, RunSettings settings, ProcessResult (*start)(const Command &));

} // namespace regwave
