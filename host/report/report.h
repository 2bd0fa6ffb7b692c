// Figures as text for people, and as JSON for programs. results/schema.json describes the JSON of cells.
#pragma once

#include "host/harness/cell.h"
#include "host/harness/modes.h"
#include "host/harness/provenance.h"

#include "llvm/Support/raw_ostream.h"

namespace regwave {

/// The kernels of one code object.
struct TargetFigures {
  std::string target;
  std::vector<KernelFigures> kernels;
};

void printStats(llvm::raw_ostream &out, std::span<const TargetFigures> targets);
std::string statsAsJson(std::span<const TargetFigures> targets);

/// Each kernel in each mode, what each mode helped and hurt, and why any cell did not pass. The cells of one subject
/// and target must stand together.
void printComparison(llvm::raw_ostream &out, std::span<const Cell> cells);
std::string cellsAsJson(std::span<const Cell> cells, const Modes &modes, const Provenance &provenance);

} // namespace regwave
