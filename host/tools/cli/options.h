// Single options that several commands have, so that each is worded once.
#pragma once

#include "host/tools/cli/parser.h"

namespace regwave::cli {

void addJobsOption(Parser &parser, unsigned &jobs);
void addFailuresOption(Parser &parser, std::string &folder);
void addInstructionLimitOption(Parser &parser, uint64_t &limit);
void addDevicesOption(Parser &parser, unsigned &devices);
void addJsonOption(Parser &parser, bool &json);

constexpr const char *DefaultFailureFolder = "regwave-failures";
constexpr const char *PerturbHelp =
    "Move the results of v_rcp and its kin within their error, by this seed; 0 does not";

/// For the commands that run a program.
void addCheckOption(Parser &parser, Strings &checks);
/// For those that run bare kernels. `defaults` is for the help text.
void addCheckOption(Parser &parser, Strings &checks, const std::string &defaults);
/// As parseChecks() takes them. A misspelt name is refused here, before anything is built or run.
std::string checkList(const Strings &names);

} // namespace regwave::cli
