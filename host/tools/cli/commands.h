// The subcommands of `regwave`. Each returns the exit status, or throws an Error.
#pragma once

#include "host/tools/cli/reports.h"
#include "host/tools/cli/shard_options.h"

#include <cstdint>
#include <string>
#include <vector>

namespace regwave {
class Compiler;
struct Comparison;
struct RunSettings;
struct SimulatedRun;
} // namespace regwave

namespace regwave::cli {

using Strings = std::vector<std::string>;

struct RunOptions {
  Strings command;
  std::string arch;
  unsigned threads = 0;
  uint64_t maxInstructions = 0;
  Strings checks;
  std::string findings, translate;
  bool approximate = false;
  uint64_t perturbation = 0;
};

struct StatsOptions {
  std::string file;
  bool json = false;
};

/// What `compare` and `suite` have in common.
struct MatrixOptions : PublishOptions {
  Strings modes, definitions;
  std::string baseline;
  Strings targets;
  std::string device = "auto";
  unsigned jobs = 0;
};

struct CompareOptions : MatrixOptions {
  Strings compilerArguments, programArguments, checks;
  std::string failures = "regwave-failures";
  unsigned threads = 1;
  uint64_t maxInstructions = 0;
};

/// It has no modes to choose.
struct TuneOptions : CompareOptions {
  std::string plan = "regwave-plan.yaml";
};

struct SuiteOptions : MatrixOptions, ShardOptions {
  Strings kernels;
  bool list = false;
};

struct MergeOptions : PublishOptions {
  Strings paths;
  bool hasOutputs = false; ///< The user gave one of the PublishOptions.
};

int run(const RunOptions &options);
int stats(const StatsOptions &options);
int coverage(const std::string &target);
int compare(const CompareOptions &options);
int suite(const SuiteOptions &options);
int merge(const MergeOptions &options);
int tune(const TuneOptions &options);

/// What `run` and `time` share. It says how the program ended, and gives it the status that `regwave` exits with.
SimulatedRun runProgram(const Strings &command, const RunSettings &settings);

/// What `compare` and `tune` make of their options. Both are for the simulator, and have no modes.
Comparison comparisonOf(const CompareOptions &options);
Provenance provenanceOf(const Compiler &compiler, const CompareOptions &options);

} // namespace regwave::cli
