#include "simulator/execute/overwritten_rows.h"

#include "simulator/checks/footprint.h"
#include "simulator/decode/program.h"

#include <algorithm>

namespace regwave::sim {

std::bitset<RowsPerWave> overwrittenRows(const Launch &launch, const Wave &initial) {
  constexpr unsigned MostInstructions = 64;
  constexpr uint64_t MayKeepLanes = kind::Dpp | kind::Permlane | kind::WritesLane | kind::Relative;
  std::bitset<RowsPerWave> read, overwritten;
  Program &program = launch.module.program();
  const Instruction *next = program.find(initial.pc);
  for (unsigned count = 0; next && !next->endsBlock && count < MostInstructions;
       ++count, next = program.find(next->next())) {
    const Footprint &footprint = footprintOf(*next, *launch.module.code().gpu, initial.size);
    auto isExec = [](const Use &use) { return use.holds(sgpr::Exec) || use.holds(sgpr::Exec + 1); };
    if (footprint.is(MayKeepLanes) || std::ranges::any_of(footprint.writes, isExec)) break;
    for (const Use &use : footprint.reads)
      for (unsigned row = use.first; !use.isScalar() && row < use.end(); ++row) read.set(row);
    for (const Use &use : footprint.writes)
      for (unsigned row = use.first; !use.isScalar() && row < use.end(); ++row)
        overwritten[row] = overwritten[row] || (!read[row] && use.halves == Use::Whole);
  }
  return overwritten;
}

} // namespace regwave::sim
