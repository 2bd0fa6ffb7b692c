// Runs the shards of a run as a Slurm job array, through sbatch and squeue.
#pragma once

#include "host/harness/cluster/journal.h"

namespace regwave::cluster {

struct JobArray {
  Path folder; ///< The shards' journals and logs. Every node must see it.
  Settings settings;
  unsigned shards;
  std::vector<std::string> command;         ///< Each task runs this in the working folder.
  std::vector<std::string> sbatchArguments; ///< They override regwave's own.
};

/// Submits the shards that have not finished, and waits for them. If an earlier call's job is still queued, it waits
/// for that first. Throws, with the end of a log, if a shard ends unfinished.
void runOnSlurm(const JobArray &array);

/// For a task of that array: its shard, and how many CPUs it was given (0 if Slurm does not say).
Shard shardOfTask(unsigned shards);
unsigned cpusOfTask();

} // namespace regwave::cluster
