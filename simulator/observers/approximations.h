// Records which approximate instructions a launch executes.
#pragma once

#include "simulator/observer.h"

#include <map>
#include <string>

namespace regwave::sim {

class Approximations : public Observer {
public:
  std::unique_ptr<Listener> listen(const Launch &launch) override;

  /// How often each mnemonic was executed, over every launch that was observed.
  std::map<std::string, uint64_t> executed;
};

} // namespace regwave::sim
