// Carries out a plan.
#pragma once

#include "pipeline/remat/recipe.h"

namespace regwave::remat {

/// The recipes whose results are used, and the instructions that they leave without a user.
struct Edits {
  Edits(const ValueGraph &graph, llvm::ArrayRef<Recipe> planned);

  std::vector<Recipe> recipes;
  std::vector<Point> removed; ///< In order.
};

/// Edits the function that `graph` describes, or an exact copy of it. Keeps the live intervals up to date.
void rewrite(llvm::MachineFunction &function, llvm::LiveIntervals &intervals, const ValueGraph &graph,
             const Edits &edits);

} // namespace regwave::remat
