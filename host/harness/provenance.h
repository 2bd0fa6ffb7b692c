// What a set of results came from.
#pragma once

#include <string>
#include <vector>

namespace regwave {

struct Provenance {
  std::string compiler;
  std::string device = "simulator";
  std::string revision{};               ///< May be empty.
  std::string date{};                   ///< In UTC, as 2026-01-31T12:00:00Z. Empty in older files.
  std::vector<std::string> flags{};     ///< The user's sources and compiler flags, which all modes share.
  std::vector<std::string> arguments{}; ///< Of the user's program.
};

} // namespace regwave
