// The subcommands that work on bare kernels. Each returns the exit status, or throws an Error.
#pragma once

#include "host/tools/cli/commands.h"
#include "target/gpu.h"

#include <optional>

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

struct ExecOptions : LaunchOptions {
  unsigned threads = 1;
  Strings print;
  bool trace = false;
  std::vector<uint32_t> tracedWorkgroup;
  unsigned tracedWave = 0;
};

struct FuzzOptions : KernelOptions, ShardOptions {
  uint64_t seed = 1, first = 0, count = 0, maxFailures = 20;
  unsigned seconds = 0, jobs = 0;
  Strings modes{"regwave"}, targets{DefaultTarget};
  bool spread = false;
  std::string failures = "regwave-failures";
};

struct ReduceOptions : LaunchOptions {
  std::string output;
  unsigned jobs = 0;
  /// These are given only when llvm-reduce asks about a candidate.
  std::string symptom;
  Strings references;
  uint64_t undefinedValues = 0;
};

int execKernel(const ExecOptions &options);
int fuzzKernels(const FuzzOptions &options);
int reduceKernel(const ReduceOptions &options);

} // namespace regwave::cli
