// A web is a set of virtual registers that change bank together, such as an accumulator from its first value to its
// last.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/CodeGen/Register.h"

#include <vector>

namespace llvm {
class LiveIntervals;
class MachineFunction;
class MachineLoopInfo;
} // namespace llvm

namespace regwave {
class MachineAnalyses;
}

namespace regwave::mfma {

enum class Role {
  Accumulator,
  Factor,    ///< What matrix instructions multiply.
  Bystander, ///< No matrix instruction touches it.
};

struct Web {
  llvm::SmallVector<llvm::Register, 4> registers;
  Role role;
};

/// The accumulators and factors that are not in AGPRs yet.
std::vector<Web> findWebs(const llvm::MachineFunction &function, const llvm::MachineLoopInfo &loops);
/// The other vector registers that outlive their block.
std::vector<Web> findBystanders(const llvm::MachineFunction &function, MachineAnalyses &analyses);

/// The copies that a web in AGPRs would add, less those that it would save.
struct Cost {
  double copies = 0; ///< For each time that the function runs.
  int copiesInLoops = 0;
  int copiesInHotLoop = 0; ///< In loops that are as deep as the web's matrix instructions.
};

Cost costInAgprs(const Web &web, const llvm::MachineFunction &function, MachineAnalyses &analyses);

/// An instruction that needs VGPRs gets them through a copy right beside it. `intervals` may be null.
void moveToAgprs(const Web &web, llvm::MachineFunction &function, llvm::LiveIntervals *intervals);

} // namespace regwave::mfma
