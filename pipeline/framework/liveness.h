// Small additions to LLVM's liveness.
#pragma once

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

namespace regwave {

inline llvm::LiveInterval &recomputeInterval(llvm::Register reg, llvm::MachineFunction &function,
                                             llvm::LiveIntervals &intervals) {
  function.getRegInfo().clearKillFlags(reg);
  intervals.removeInterval(reg);
  return intervals.createAndComputeVirtRegInterval(reg);
}

/// For a change that may leave the register with unconnected parts. Each gets a register, as the verifier demands.
inline void recomputeAndSplit(llvm::Register reg, llvm::MachineFunction &function, llvm::LiveIntervals &intervals) {
  llvm::SmallVector<llvm::LiveInterval *> parts;
  intervals.splitSeparateComponents(recomputeInterval(reg, function, intervals), parts);
}

/// The physical registers that an allocator must keep. LiveRegUnits::addLiveOuts would add the callee-saved ones.
inline llvm::LiveRegUnits liveAtEnd(const llvm::MachineBasicBlock &block) {
  llvm::LiveRegUnits live(*block.getParent()->getSubtarget().getRegisterInfo());
  for (const auto &liveOut : block.liveouts()) live.addRegMasked(liveOut.PhysReg, liveOut.LaneMask);
  return live;
}

} // namespace regwave
