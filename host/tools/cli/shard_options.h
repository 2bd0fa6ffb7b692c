// The options with which `suite` and `fuzz` are split, resumed and sent to Slurm.
#pragma once

#include <string>
#include <vector>

namespace regwave::cli {

struct ShardOptions {
  std::string shard, state;
  unsigned slurmShards = 0;
  std::string partition, gres, timeLimit;
  std::vector<std::string> sbatchArguments;
  /// Each task of the job array gets the user's own command line, with this option added.
  static constexpr const char *TaskOption = "--slurm-task";
  bool isTask = false;
  std::vector<std::string> commandLine; ///< Without the program's name.

  bool keepsState() const { return !shard.empty() || !state.empty() || slurmShards; }
  bool submits() const { return slurmShards && !isTask; }
};

} // namespace regwave::cli
