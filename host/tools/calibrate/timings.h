// Times measured on a GPU, as a file that the model can be checked against. docs/timing-model.md gives the format.
#pragma once

#include "support/files.h"

#include <vector>

namespace regwave {

/// The time between the last two events whose interval the program asks for.
struct Timing {
  std::string program;
  std::vector<std::string> arguments;
  double milliseconds = 0;
  std::string group;  ///< Rows of one group are left out of a fit together.
  bool whole = false; ///< The program steers by its kernels' results, so a sample of their workgroups will not do.
};

/// Programs are found from the file's folder. Throws as bad input.
std::vector<Timing> readTimings(const Path &file);
void writeTimings(const Path &file, const std::vector<Timing> &timings);

} // namespace regwave
