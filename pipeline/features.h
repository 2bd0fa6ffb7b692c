// The features that --regwave= picks from, and their passes.
#pragma once

#include "pipeline/framework/pass.h"

#include <span>
#include <vector>

namespace regwave {

struct Feature {
  llvm::StringRef name;
  std::vector<Pass> passes;
};

std::span<const Feature> allFeatures();

/// Whether the command line says --regwave=stock.
bool isStock();

bool isPicked(llvm::StringRef feature);

/// The passes of the features that the command line picks, and the repairs. Within a stage they run in this order.
std::vector<const Pass *> enabledPasses();

} // namespace regwave
