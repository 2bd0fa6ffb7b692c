#include "host/harness/cluster/slurm.h"

#include "host/harness/trial.h"
#include "support/error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"

#include <thread>

namespace regwave::cluster {
namespace {

using llvm::StringRef;
using Clock = std::chrono::steady_clock;
using Strings = std::vector<std::string>;
using namespace std::chrono_literals;

/// The folder and the command arrive as arguments, so no shell reads them.
constexpr const char *Script = "#!/bin/sh\ncd \"$1\" && shift && exec \"$@\"\n";
constexpr StringRef JobFileHeader = "regwave slurm job 1\n";

constexpr Clock::duration ShortestPause = 250ms, LongestPause = 30s;
/// How long the controller may be silent, as it is during a restart.
constexpr Clock::duration Patience = 10min;

std::string logName(const std::string &shard) { return "shard-" + shard + ".log"; }

/// Slurm expands % in the name of a log.
std::string logPattern(const Path &folder) {
  const std::string path = std::filesystem::absolute(folder);
  if (StringRef(path).contains('\\'))
    throw Error(Status::BadInput, "Slurm cannot write logs in " + path + ", because of the backslash in its name");
  return Path(llvm::join(llvm::to_vector(llvm::split(path, '%')), "%%")) / logName("%a");
}

std::vector<unsigned> unfinishedShards(const JobArray &array) {
  requireSameRun(array.folder, array.settings, array.shards);
  std::vector<unsigned> numbers;
  for (unsigned number = 1; number <= array.shards; ++number) {
    const Path file = journalPath(array.folder, {number, array.shards});
    const std::optional<Work> work = std::filesystem::exists(file) ? readJournal(file) : std::nullopt;
    if (!work || !work->isFinished) numbers.push_back(number);
  }
  return numbers;
}

/// Returns the job as sbatch names it: "ID", or "ID;CLUSTER".
std::string submit(const JobArray &array, const std::string &shards) {
  const TemporaryDirectory scratch(array.folder);
  writeFile(scratch / "task", Script);
  // A task that is requeued resumes from its journal, and adds to its log.
  Strings arguments{"--job-name=regwave", "--requeue", "--open-mode=append", "--output=" + logPattern(array.folder)};
  std::string tasks = "--array=" + shards;
  for (const StringRef argument : array.sbatchArguments) {
    if (argument.starts_with("--array=%"))
      tasks += argument.split('=').second;
    else if (argument.starts_with("--array") || argument.starts_with("-a"))
      throw Error(Status::BadInput, "the shards are the job's array; --sbatch-arg=--array=%N runs only N at a time");
    else
      arguments.push_back(argument.str());
  }
  llvm::append_values(arguments, "--parsable", tasks, std::filesystem::absolute(scratch / "task"),
                      std::filesystem::current_path());
  llvm::append_range(arguments, array.command);
  const ProcessResult result = runCaptured({"sbatch", arguments});
  // A site's own filters may print lines ahead of it.
  const StringRef printed = StringRef(result.out).trim(), job = printed.substr(printed.rfind('\n') + 1);
  if (result.status != 0 || job.empty() || !llvm::isDigit(job.front()))
    throw Error(Status::BadInput, "sbatch did not take the job:" + lastLines(result));
  llvm::errs() << result.err;
  return job.str();
}

/// Such as "2 pending (Resources), 1 running". Empty once the job has left the queue.
std::string summaryOf(StringRef listing, StringRef id) {
  std::map<std::string, unsigned> tasks;
  for (StringRef line : llvm::split(listing, '\n')) {
    if (!line.consume_front(id) || !line.consume_front(" ")) continue;
    const auto [state, reason] = line.split(' ');
    ++tasks[state.lower() + (state == "PENDING" && reason != "None" ? " (" + reason.str() + ")" : "")];
  }
  Strings parts;
  for (const auto &[state, count] : tasks) parts.push_back(std::to_string(count) + " " + state);
  return llvm::join(parts, ", ");
}

/// `sbatch --wait` shows no progress, and cannot take up a job again.
void await(StringRef job) {
  const auto [id, cluster] = job.split(';');
  Command query{"squeue", {"--noheader", "--all", "--array", "--jobs=" + id.str(), "--format=%F %T %r"}};
  if (!cluster.empty()) query.arguments.push_back("--clusters=" + cluster.str());
  // The user's own defaults would hide tasks.
  for (const char *filter : {"SQUEUE_ACCOUNT", "SQUEUE_LICENSES", "SQUEUE_NAMES", "SQUEUE_PARTITION", "SQUEUE_QOS",
                             "SQUEUE_STATES", "SQUEUE_USERS"})
    unsetenv(filter);

  const Clock::time_point start = Clock::now();
  Clock::time_point lastAnswer = start;
  for (std::string shown;;) {
    const ProcessResult answer = runCaptured(query);
    const std::string summary = answer.status == 0 ? summaryOf(answer.out, id) : "Slurm does not answer";
    if (summary.empty() || StringRef(answer.err).contains("Invalid job id")) return;
    if (answer.status == 0) lastAnswer = Clock::now();
    if (Clock::now() - lastAnswer > Patience)
      throw Error(Status::BadInput, "squeue fails; the same command takes up job " + id.str() + lastLines(answer));
    if (std::exchange(shown, summary) != summary) llvm::errs() << "regwave: job " << id << ": " << summary << '\n';
    std::this_thread::sleep_for(std::clamp((Clock::now() - start) / 10, ShortestPause, LongestPause));
  }
}

[[noreturn]] void reportUnfinished(const JobArray &array, const std::vector<unsigned> &shards) {
  const Path log = array.folder / logName(std::to_string(shards.front()));
  const std::string evidence =
      std::filesystem::exists(log)
          ? log.string() + " ends:" + lastLines({.out = readFile(log)})
          : "There is no " + log.string() + ", so that task never ran, or cannot see the folder";
  throw Error(Status::BadInput, "the job has ended, and these shards have not finished: " + asRanges(shards) +
                                    ". The same command resumes them.\n" + evidence);
}

} // namespace

void runOnSlurm(const JobArray &array) {
  if (unfinishedShards(array).empty()) return;
  if (!llvm::sys::findProgramByName("sbatch")) throw Error(Status::BadInput, "--slurm needs sbatch on the PATH");
  const Path jobFile = array.folder / "slurm-job";
  const std::string earlier = std::filesystem::exists(jobFile) ? readFile(jobFile) : "";
  if (StringRef job = earlier; job.consume_front(JobFileHeader)) await(job.trim());

  if (const std::string shards = asRanges(unfinishedShards(array)); !shards.empty()) {
    const std::string job = submit(array, shards);
    writeFile(jobFile, JobFileHeader.str() + job + "\n");
    llvm::errs() << "regwave: job " << job << " runs shards " << shards << " of " << array.shards
                 << ", and goes on if this command is ended\n";
    await(job);
  }
  std::filesystem::remove(jobFile);
  if (const std::vector<unsigned> left = unfinishedShards(array); !left.empty()) reportUnfinished(array, left);
}

Shard shardOfTask(unsigned shards) {
  return Shard::parse(StringRef(std::getenv("SLURM_ARRAY_TASK_ID")).str() + "/" + std::to_string(shards));
}

unsigned cpusOfTask() {
  unsigned cpus = 0;
  llvm::to_integer(std::getenv("SLURM_CPUS_ON_NODE"), cpus);
  return cpus;
}

} // namespace regwave::cluster
