// GlobalISel cannot select all that SelectionDAG can, and by default that ends the compilation:
//
//   LLVM ERROR: cannot select: %5:vcc(s1) = G_PHI %3:vcc(s1), %bb.1, %4:vcc(s1), %bb.2
//
// Unless -global-isel-abort says otherwise, SelectionDAG selects such a function instead. It also takes a function with
// a wave shuffle that goes by halves, for which GlobalISel picks the half by bit 3 of the lane's number, not bit 5.
#include "pipeline/features.h"
#include "pipeline/repairs/fallback_remark.h"
#include "pipeline/repairs/global_isel/passes.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Target/CGPassBuilderOption.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// This decides whether the pipeline has SelectionDAG's passes at all, so no pass can do it.
const RegisterTargetPassConfigCallback AllowFallback{[](TargetMachine &target, PassManagerBase &, TargetPassConfig *) {
  if (target.getTargetTriple().isAMDGCN() && !isStock() && !getCGPassBuilderOption().EnableGlobalISelAbort)
    target.setGlobalISelAbort(GlobalISelAbortMode::Disable);
}};

bool shufflesByHalves(const MachineFunction &function) {
  auto isShuffle = [](const Instruction &instruction) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    return call && call->getIntrinsicID() == Intrinsic::amdgcn_wave_shuffle;
  };
  const TargetSubtargetInfo &gpu = function.getSubtarget();
  return any_of(instructions(function.getFunction()), isShuffle) && gpu.checkFeatures("+wavefrontsize64") &&
         gpu.checkFeatures("+gfx10-insts") && !gpu.checkFeatures("+gfx12-insts");
}

StringRef reasonToFallBack(const MachineFunction &function) {
  if (function.getProperties().hasFailedISel()) return "cannot select it";
  if (shufflesByHalves(function)) return "miscompiles llvm.amdgcn.wave.shuffle in a wave of 64 on this GPU";
  return {};
}

} // namespace

bool fallBackOnSelectionDag(MachineFunction &function, MachineAnalyses &) {
  const StringRef reason = reasonToFallBack(function);
  if (reason.empty()) return false;
  remarkFallback(function, "SelectionDAG", "is left to SelectionDAG, because GlobalISel " + reason);
  function.getProperties().setFailedISel();
  return true;
}

} // namespace regwave::repairs
