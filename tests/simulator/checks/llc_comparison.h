// Holds the `hazard` check against the waits that llc puts into short sequences of machine instructions.
#pragma once

#include "tests/simulator/fixture.h"

namespace regwave::testing {

/// Some lines of MIR, and a word or two for them. "v4:2" stands for the two VGPRs from v4, and "s4:2" for SGPRs.
struct Sequence {
  std::string name, code;
};
using Sequences = std::vector<Sequence>;

/// Every way of taking one from each list, in order. The names are joined by spaces.
Sequences product(std::initializer_list<Sequences> lists);

/// The sequences whose names match a shell pattern, and why they are an exception.
struct Exception {
  std::string pattern, evidence;
};

struct Comparison {
  Target target;
  Sequences sequences;
  std::vector<Exception> needlessWaits = {}; ///< llc waits, and the check does not ask for it.
  std::vector<Exception> faultsOfLlvm = {};  ///< The check asks for more than llc gives.
  bool isExpertMode = false;
};

/// Expects a finding wherever llc's waits are left out or are one wait state shorter, none on llc's own output, and
/// none on regwave-llc's. Each exception must apply to something.
void expectAgreement(const Comparison &comparison);

} // namespace regwave::testing
