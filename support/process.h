// Subprocesses. Arguments are passed as they are, never through a shell.
#pragma once

#include "support/files.h"

#include <map>
#include <vector>

namespace regwave {

struct Command {
  Path program; ///< Looked up on PATH if it has no slash.
  std::vector<std::string> arguments{};
  std::map<std::string, std::string> environment{}; ///< Set on top of this process's own.
};

struct ProcessResult {
  int status = 0; ///< The exit status, or 128 plus the signal that ended the process.
  int signal = 0;
  std::string out, err;
};

/// Runs with this process's standard streams. Throws if the program cannot be started.
ProcessResult runAttached(const Command &command);

/// Runs with no input, and collects the output. Throws if the program cannot be started.
ProcessResult runCaptured(const Command &command);

} // namespace regwave
