// The parts of the `hazard` check. Each follows one mechanism of the hardware, and hazard.cpp says which GPUs have it.
#pragma once

#include "simulator/checks/checker.h"

namespace regwave::sim {

void addHazardCheckers(std::vector<std::unique_ptr<Checker>> &checkers, const Launch &launch, Collector &collector);

std::unique_ptr<Checker> makeWaitStateChecker(const Launch &launch, Collector &collector);
std::unique_ptr<Checker> makeClauseChecker(const Launch &launch, Collector &collector);
std::unique_ptr<Checker> makeOperandChecker(const Launch &launch, Collector &collector);
std::unique_ptr<Checker> makeForwardingChecker(const Launch &launch, Collector &collector);
std::unique_ptr<Checker> makeMaskWriteChecker(const Launch &launch, Collector &collector);
std::unique_ptr<Checker> makeSgprReadChecker(const Launch &launch, Collector &collector);
std::unique_ptr<Checker> makeExpertModeChecker(const Launch &launch, Collector &collector);

/// Where a rule or a part applies.
struct Hardware {
  static constexpr unsigned AnyWaveSize = 0;

  Architecture from, to;
  unsigned waveSize = AnyWaveSize;

  bool runs(const Launch &launch) const {
    const Architecture architecture = launch.module.code().gpu->architecture;
    return from <= architecture && architecture <= to &&
           (waveSize == AnyWaveSize || waveSize == launch.kernel.resources.waveSize);
  }
};

} // namespace regwave::sim
