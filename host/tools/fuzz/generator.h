// Random kernels without undefined behaviour, each with the results that it must give.
#pragma once

#include "host/launch/launch_file.h"
#include "target/gpu.h"

namespace regwave::fuzz {

struct Case {
  std::string name;
  unsigned waveSize;
  std::string ir; ///< Cases of one wave size may be joined into one module.
  exec::LaunchFile launch;
  std::vector<std::string_view> features; ///< Those of featureNames() that it has.
};

/// Depends on nothing but its arguments, so a campaign may be split or resumed anywhere.
Case generate(uint64_t seed, uint64_t number, const Gpu &gpu);

std::vector<std::string_view> featureNames();

} // namespace regwave::fuzz
