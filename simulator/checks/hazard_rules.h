// The CDNA manuals' tables of wait states, as rules about pairs of instructions.
#pragma once

#include "simulator/checks/footprint.h"

#include <span>

namespace regwave::sim {

struct HazardRule {
  using Side = bool (*)(const Footprint &);

  Architecture from, to; ///< Those that have it.
  Side first, second;
  /// What the two share that makes the rule apply, or null.
  const Use *(*conflict)(const Footprint &first, const Footprint &second);
  /// The wait states between them. It depends on the first alone.
  unsigned (*waitStates)(const Footprint &first, Architecture);
  std::string_view description;
  Side between = nullptr; ///< If it is given, the rule applies only with such an instruction just before the second.
};

std::span<const HazardRule> hazardRules();

/// The bit of the one rule that protects what an MFMA reads, rather than what it writes.
uint64_t accumulatorRule();

/// Sets `opens`, `closes` and `reach`.
void matchHazardRules(Footprint &footprint, const Gpu &gpu);

} // namespace regwave::sim
