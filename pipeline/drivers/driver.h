// What regwave-hipcc and regwave-llc share. Each rewrites its arguments and becomes the stock program, with the plugin
// loaded, so it takes everything that the stock program takes.
#pragma once

#include "support/files.h"

#include <vector>

namespace regwave {

using Arguments = std::vector<std::string>;

struct CommandLine {
  Arguments stock;  ///< For the stock program, with response files expanded.
  Arguments plugin; ///< The plugin's options, already checked. Users may give them bare or after -mllvm.

  /// False for a plain --regwave=stock, which then runs the stock program untouched.
  bool needsPlugin() const;
};

Path pluginPath();

/// The whole of a driver's main(). Runs the LLVM program `tool` with the arguments that `translate` returns.
int runDriver(int argc, char **argv, std::string_view tool, Arguments (*translate)(const CommandLine &));

} // namespace regwave
