#include "host/tools/cli/commands.h"
#include "support/error.h"

#include <iostream>

int main(int argc, char **argv) {
  using namespace regwave;
  using namespace regwave::cli;
  try {
    const Subcommand commands[] = {runCommand(),    statsCommand(),   compareCommand(),   suiteCommand(),
                                   mergeCommand(),  timeCommand(),    calibrateCommand(), tuneCommand(),
                                   reportCommand(), diffCommand(),    execCommand(),      fuzzCommand(),
                                   reduceCommand(), coverageCommand()};
    return dispatch(commands, {argv + 1, argv + argc});
  } catch (const std::exception &failure) {
    std::cerr << "regwave: " << failure.what() << '\n';
    const auto *error = dynamic_cast<const Error *>(&failure);
    return static_cast<int>(error ? error->status : Status::BadInput);
  }
}
