// Counts what a launch executes.
#pragma once

#include "simulator/observer.h"

namespace regwave::sim {

/// An instruction counts once for its wave. Bytes count for each active lane, loads and stores together.
struct Counts {
  uint64_t waves = 0;
  uint64_t instructions = 0;
  uint64_t matrixInstructions = 0;
  uint64_t agprCopies = 0; ///< v_accvgpr_read, _write and _mov.
  uint64_t globalBytes = 0, ldsBytes = 0, scratchBytes = 0;

  Counts &operator+=(const Counts &other);
};

class Counters : public Observer {
public:
  std::unique_ptr<Listener> listen(const Launch &launch) override;

  Counts counts;
};

} // namespace regwave::sim
