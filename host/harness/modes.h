// The ways to build a kernel. A mode is only a name and flags for regwave-hipcc.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace regwave {

struct Mode {
  std::string name;
  std::string baseline; ///< Stock at the same optimisation level.
  std::string group;    ///< Selects it together with others. May be empty.
  std::vector<std::string> flags;
  /// Kept to show that a miscompile is caught, so the tests do not expect it to pass.
  bool miscompiles = false;
};

using Modes = std::vector<const Mode *>;

std::span<const Mode> allModes();
/// All but those that are known to miscompile.
Modes soundModes();

/// The named modes and groups, each mode once and after its baseline. Throws as bad input for an unknown name.
Modes selectModes(std::span<const std::string> names);

} // namespace regwave
