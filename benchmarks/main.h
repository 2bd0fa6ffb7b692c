// The end of each benchmark program's main().
#pragma once

#include "support/error.h"

#include <benchmark/benchmark.h>

#include <iostream>

namespace regwave {

/// Refuses the arguments that are left after benchmark::Initialize, calls `run`, and returns the exit status.
template <class Run> int finishMain(int argc, char **argv, Run run) {
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return static_cast<int>(Status::BadInput);
  try {
    run();
    return 0;
  } catch (const Error &error) {
    std::cerr << error.what() << '\n';
    return static_cast<int>(error.status);
  }
}

} // namespace regwave
