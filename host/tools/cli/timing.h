// The subcommands of the timing model.
#pragma once

#include "host/tools/cli/commands.h"

namespace regwave::cli {

struct TimeOptions {
  Strings command;
  std::string arch, card;
  bool sample = false;
  uint64_t maxInstructions = 0;
};

struct CalibrateOptions {
  std::string card, timings, saveTimings, output;
  std::string only = ".";
  unsigned jobs = 0;
  bool rows = false;
};

int time(const TimeOptions &options);
int calibrate(const CalibrateOptions &options);

} // namespace regwave::cli
