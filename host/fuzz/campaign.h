// Generates kernels, builds them in each mode for each target, and holds their results to the host's.
#pragma once

#include "host/exec/build.h"
#include "host/exec/machine.h"
#include "host/harness/modes.h"

namespace regwave::fuzz {

struct Campaign {
  uint64_t seed = 1, first = 0, count = 0;
  unsigned seconds = 0; ///< After which no more kernels are started. 0 sets no limit.
  Modes modes{};
  std::vector<const Gpu *> targets{};
  bool spreads = false; ///< Each kernel gets one mode and one target, in turn, instead of all.
  exec::BuildOptions build{};
  std::string checks{};
  unsigned jobs = 0;
  uint64_t maxFailures = 0; ///< After which no more kernels are started. 0 sets no limit.
  Path failureFolder{};
};

struct Failure {
  std::string kernel, mode, target;
  Verdict verdict;
  std::string replay; ///< A command that shows it again.
};

struct Tally {
  uint64_t kernels = 0;
  std::map<Outcome, uint64_t> outcomes{};
  /// How many builds had each feature, or made the compiler do something worth testing.
  std::map<std::string_view, uint64_t> coverage{};

  uint64_t builds() const;
  uint64_t failures() const;
};

/// The keys of Tally::coverage, in the order to show them.
std::vector<std::string_view> coverageNames();

/// Saves each failure and passes it to `failed`, one at a time. Shows progress on standard error.
Tally run(const Campaign &campaign, const std::function<void(const Failure &)> &failed);

} // namespace regwave::fuzz
