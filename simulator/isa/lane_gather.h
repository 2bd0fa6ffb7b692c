#pragma once

#include "simulator/wave.h"

namespace regwave::sim {

/// Gives each lane of `result` the value that `from` has in the lane that `sources` names. A lane whose source is not
/// among `readable`, or is past the last, gets zero. Returns the other lanes. `result` is neither of the inputs.
uint64_t gatherLanes(Row &result, const Row &from, const Row &sources, uint64_t readable);

} // namespace regwave::sim
