// A rough time for a kernel, good only for comparing it with itself when some of its objects move to registers.
#pragma once

#include "pipeline/framework/pass.h"
#include "pipeline/vgpr_arrays/object.h"

namespace regwave::vgpr {

/// Cycles of one wave, with each block weighted by how often it runs.
struct Estimate {
  double path = 0;      ///< From start to end, waits included.
  double vectorAlu = 0; ///< This and the next are shared with the other waves of the SIMD.
  double memoryPort = 0;

  /// Other waves fill one wave's waits, until a shared unit is full.
  double cyclesPerWave(unsigned occupancy) const { return std::max({path / occupancy, vectorAlu, memoryPort}); }
};

Estimate estimate(llvm::Function &kernel, llvm::ArrayRef<const Object *> inScratch,
                  llvm::ArrayRef<const Object *> inRegisters, llvm::FunctionAnalysisManager &analyses);

} // namespace regwave::vgpr
