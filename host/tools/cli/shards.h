// What `suite` and `fuzz` do with their ShardOptions.
#pragma once

#include "host/harness/cluster/journal.h"
#include "host/tools/cli/commands.h"

namespace regwave::cli {

using Shards = std::span<const cluster::Work>;

/// The journal of the shard that this process runs. Says so if it resumes; `units` is the noun for that.
std::unique_ptr<cluster::Journal> openJournal(const ShardOptions &options, const cluster::Settings &settings,
                                              llvm::json::Value common, std::string_view units);

/// Has Slurm run every shard, on `jobs` CPUs each if that is not 0.
std::vector<cluster::Work> submitShards(const ShardOptions &options, const cluster::Settings &settings, unsigned jobs);

/// A Slurm task keeps to the CPUs that it was given.
unsigned jobsFor(const ShardOptions &options, unsigned asked);

/// Each prints the result of these shards as one run does, and returns the exit status.
int presentSuite(Shards shards, const PublishOptions &options);
int presentCampaign(Shards shards);

} // namespace regwave::cli
