#pragma once

#include "simulator/launch.h"
#include "simulator/wave.h"

#include <bitset>

namespace regwave::sim {

/// The rows that a wave with all its lanes writes whole before it can read them, so that what they start with is never
/// seen. For a short kernel, filling them would be much of the work.
std::bitset<RowsPerWave> overwrittenRows(const Launch &launch, const Wave &initial);

} // namespace regwave::sim
