#include "host/tools/cli/shards.h"

#include "host/harness/cluster/slurm.h"
#include "support/error.h"

namespace regwave::cli {
namespace {

/// What tells a task of the job array from the command that submitted it.
constexpr const char *TaskOption = "--slurm-task";

Path folderOf(const ShardOptions &options) { return options.state.empty() ? DefaultStateFolder : options.state; }

cluster::Shard shardOf(const ShardOptions &options) {
  if (options.isTask) return cluster::shardOfTask(options.slurmShards);
  return options.shard.empty() ? cluster::Shard() : cluster::Shard::parse(options.shard);
}

} // namespace

void addShardOptions(Parser &parser, ShardOptions &options) {
  auto add = [](Option option) { return option.group("Long runs").notEmpty(); };
  add(parser.text("--state", "FOLDER", options.state,
                  "Keep finished work here, and resume from it (default with --shard or --slurm: regwave-state)"));
  add(parser.text("--shard", "I/N", options.shard,
                  "Do only the Ith of N parts, counted from 1; `regwave merge` joins them"));
  add(parser.count("--slurm", options.slurmShards, "Run N shards as a Slurm job array, wait, and merge"))
      .excludes("--shard");
  for (const Option &option :
       {parser.text("--partition", "NAME", options.partition, "The partition for the job"),
        parser.text("--gres", "LIST", options.gres, "Resources for each shard, such as gpu:1"),
        parser.text("--time", "TIME", options.timeLimit, "The time limit for each shard, as for sbatch"),
        parser.repeated("--sbatch-arg", "ARG", options.sbatchArguments,
                        "For sbatch, as in --sbatch-arg=--mem=8G; may be repeated")})
    add(option).needs("--slurm");
  parser.flag(TaskOption, options.isTask, "").hidden().needs("--slurm");
  options.commandLine = parser.commandLine();
}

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
  array.command.emplace_back(TaskOption);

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

} // namespace regwave::cli
