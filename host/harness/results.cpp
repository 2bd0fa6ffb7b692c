#include "host/harness/results.h"

namespace regwave {

std::map<CellKey, const Cell *> Results::index() const {
  std::map<CellKey, const Cell *> byKey;
  for (const Cell &cell : cells) byKey.emplace(keyOf(cell), &cell);
  return byKey;
}

Results resultsOf(Provenance run, const Modes &modes, std::vector<Cell> cells) {
  Results results{{std::move(run)}, {}, std::move(cells)};
  for (const Mode *mode : modes) results.modes.push_back(*mode);
  return results;
}

} // namespace regwave
