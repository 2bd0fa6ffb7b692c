// The options with which `suite` and `fuzz` are split, resumed and sent to Slurm.
#pragma once

#include "host/harness/cluster/journal.h"
#include "host/tools/cli/parser.h"

namespace regwave::cli {

constexpr const char *DefaultStateFolder = "regwave-state";

struct ShardOptions {
  std::string shard, state;
  unsigned slurmShards = 0;
  std::string partition, gres, timeLimit;
  Strings sbatchArguments;
  Strings commandLine; ///< The user's own, which each task of the job array gets too.
  bool isTask = false;

  bool keepsState() const { return !shard.empty() || !state.empty() || slurmShards; }
  bool submits() const { return slurmShards && !isTask; }
};

void addShardOptions(Parser &parser, ShardOptions &options);

using Shards = std::span<const cluster::Work>;

/// The journal of the shard that this process runs. Says so if it resumes; `units` is the noun for that.
std::unique_ptr<cluster::Journal> openJournal(const ShardOptions &options, const cluster::Settings &settings,
                                              llvm::json::Value common, std::string_view units);

/// Has Slurm run every shard, on `jobs` CPUs each if that is not 0.
std::vector<cluster::Work> submitShards(const ShardOptions &options, const cluster::Settings &settings, unsigned jobs);

/// A Slurm task keeps to the CPUs that it was given.
unsigned jobsFor(const ShardOptions &options, unsigned asked);

} // namespace regwave::cli
