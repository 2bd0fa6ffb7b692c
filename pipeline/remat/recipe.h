// How to compute some values again at one place: which instructions to repeat, and which inputs to keep for them.
#pragma once

#include "pipeline/remat/ledger.h"

namespace regwave::remat {

struct Recipe {
  Point place;
  llvm::SmallVector<ReadId, 2> users;      ///< They take the new values.
  llvm::SmallVector<Point, 4> steps;       ///< The instructions to repeat, in their order.
  llvm::SmallVector<ReadId, 4> innerReads; ///< The operands of those steps that take new values too.
  llvm::SmallVector<ValueId, 4> inputs;    ///< What their other operands read.
};

struct RecipeContext {
  const ValueGraph &graph;
  const Ledger &ledger;
  /// For each value, among how many candidates the cost of keeping it is shared.
  llvm::ArrayRef<float> sharers;
  unsigned maxSteps;
};

/// Completes a recipe that has its place and users, or says what stands in the way.
Obstacle completeRecipe(Recipe &recipe, const RecipeContext &context);

} // namespace regwave::remat
