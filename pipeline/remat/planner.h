// Chooses what to recompute so that pressure comes down to a limit. It changes no code.
#pragma once

#include "pipeline/remat/recipe.h"

namespace regwave::remat {

struct Goal {
  Pressure limit;
  Pressure spillsAbove;
  /// The cycles that may be added, weighted by frequency: in all, and in loops. Those that save a reload are free.
  float allowance, loopAllowance;
  unsigned maxSteps; ///< In one recipe.
};

struct Plan {
  std::vector<Recipe> recipes;
  Ledger after;
  /// For each value that crosses a hot point, why it was left. InUse for all others.
  std::vector<Obstacle> obstacles;
};

Plan makePlan(const ValueGraph &graph, const Ledger &before, const Goal &goal);

} // namespace regwave::remat
