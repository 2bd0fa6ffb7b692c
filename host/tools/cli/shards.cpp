#include "host/tools/cli/shards.h"

#include "host/harness/cluster/slurm.h"
#include "support/error.h"

namespace regwave::cli {
namespace {

constexpr const char *DefaultFolder = "regwave-state";

Path folderOf(const ShardOptions &options) { return options.state.empty() ? DefaultFolder : options.state; }

cluster::Shard shardOf(const ShardOptions &options) {
  if (options.isTask) return cluster::shardOfTask(options.slurmShards);
  return options.shard.empty() ? cluster::Shard() : cluster::Shard::parse(options.shard);
}

} // namespace

std::unique_ptr<cluster::Journal> openJournal(const ShardOptions &options, const cluster::Settings &settings,
                                              llvm::json::Value common, std::string_view units) {
  auto journal = std::make_unique<cluster::Journal>(folderOf(options),
                                                    cluster::Header{shardOf(options), settings, std::move(common)});
  if (const cluster::Work &work = journal->work(); !work.units.empty())
    llvm::errs() << "regwave: resuming from " << work.file << "; finished " << units << ": " << work.units.size()
                 << '\n';
  return journal;
}

std::vector<cluster::Work> submitShards(const ShardOptions &options, const cluster::Settings &settings, unsigned jobs) {
  if (!cluster::Shard{1, options.slurmShards}.isValid())
    throw Error(Status::BadInput, "--slurm takes at most " + std::to_string(cluster::Shard::MaxCount) + " shards");
  cluster::JobArray array{folderOf(options), settings, options.slurmShards, {installationRoot() / "bin/regwave"}, {}};
  llvm::append_range(array.command, options.commandLine);
  array.command.emplace_back(ShardOptions::TaskOption);

  auto pass = [&](const char *name, const std::string &value) {
    if (!value.empty()) array.sbatchArguments.push_back(name + value);
  };
  pass("--partition=", options.partition);
  pass("--gres=", options.gres);
  pass("--time=", options.timeLimit);
  pass("--cpus-per-task=", jobs ? std::to_string(jobs) : "");
  llvm::append_range(array.sbatchArguments, options.sbatchArguments);
  cluster::runOnSlurm(array);
  return cluster::gather(Strings{array.folder});
}

unsigned jobsFor(const ShardOptions &options, unsigned asked) {
  return options.isTask && !asked ? cluster::cpusOfTask() : asked;
}

int merge(const MergeOptions &options) {
  const std::vector<cluster::Work> shards =
      cluster::gather(options.paths.empty() ? Strings{DefaultFolder} : options.paths);
  if (cluster::commandOf(shards.front().header.settings) == "suite") return presentSuite(shards, options);
  if (options.hasOutputs) throw Error(Status::BadInput, "these are shards of `regwave fuzz`, which merge only prints");
  return presentCampaign(shards);
}

} // namespace regwave::cli
