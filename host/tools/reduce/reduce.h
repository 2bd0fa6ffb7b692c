// Shrinks a kernel that fails, with llvm-reduce.
//
// A launch file's expected values hold only for the original, so each candidate is compared with stock's builds of it.
// A candidate is kept if it fails in the same way, while stock's optimised and unoptimised builds agree and give the
// checks nothing to report. That keeps the reduction from drifting into undefined behaviour.
#pragma once

#include "host/harness/kernel_build.h"
#include "host/harness/machine.h"

namespace regwave::fuzz {

struct Subject {
  Path kernel;
  exec::LaunchFile launch;
  exec::BuildOptions build;
  exec::RunOptions run;
};

/// What a candidate must have in common with the original.
struct Criteria {
  std::string symptom;
  std::vector<std::string> references{}; ///< Stock's modes that get the original right.
  uint64_t undefinedValues = 0;          ///< How many the original's instructions name.
};

/// Writes the smallest IR to `output`, and a launch file for it beside that. Returns the command that replays it.
/// Throws as bad input if the kernel does not fail, or stock gets it wrong too.
std::string reduce(const Subject &subject, const Path &output, unsigned jobs);

/// llvm-reduce's test, which it reaches through `regwave reduce --symptom`.
bool isInteresting(const Subject &candidate, const Criteria &criteria);

} // namespace regwave::fuzz
