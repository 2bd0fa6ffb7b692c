// Repairs of instruction selection by GlobalISel. The passes that they follow are in no other pipeline.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace regwave::repairs {

bool foldInvertedClamps(llvm::Function &function, const llvm::TargetMachine &target, llvm::FunctionAnalysisManager &);
bool overrideGlobalIsel(llvm::MachineFunction &function, MachineAnalyses &);
bool holdMedians(llvm::MachineFunction &function, MachineAnalyses &);
bool putPossibleNanFirst(llvm::MachineFunction &function, MachineAnalyses &);
bool releaseMedians(llvm::MachineFunction &function, MachineAnalyses &);
bool splitSignExtensions(llvm::MachineFunction &function, MachineAnalyses &);
bool keepDivergentValuesInVgprs(llvm::MachineFunction &function, MachineAnalyses &analyses);
bool quietClampedValues(llvm::MachineFunction &function, MachineAnalyses &);
bool hideZeroBounds(llvm::MachineFunction &function, MachineAnalyses &);
bool splitScalarHalves(llvm::MachineFunction &function, MachineAnalyses &);
bool restoreExecAfterWaterfalls(llvm::MachineFunction &function, MachineAnalyses &);
bool fallBackOnSelectionDag(llvm::MachineFunction &function, MachineAnalyses &);
bool negatePackedIntegers(llvm::MachineFunction &function, MachineAnalyses &);

inline std::vector<Pass> globalIselPasses() {
  return {{"regwave-fold-inverted-clamps", Stage::CodeGenStart, foldInvertedClamps},
          {"regwave-override-global-isel", afterPass("irtranslator"), overrideGlobalIsel},
          {"regwave-hold-medians", afterPass("irtranslator"), holdMedians},
          {"regwave-nan-first", afterPass("localizer"), putPossibleNanFirst},
          {"regwave-release-medians", afterPass("amdgpu-postlegalizer-combiner"), releaseMedians},
          {"regwave-split-sign-extensions", afterPass("amdgpu-postlegalizer-combiner"), splitSignExtensions},
          {"regwave-divergent-vgprs", afterPass("amdgpu-global-isel-divergence-lowering"), keepDivergentValuesInVgprs},
          {"regwave-quiet-clamped-values", afterPass("regbankselect"), quietClampedValues},
          {"regwave-hide-zero-bounds", afterPass("regbankselect"), hideZeroBounds},
          {"regwave-split-scalar-halves", afterPass("amdgpu-regbank-combiner"), splitScalarHalves},
          {"regwave-end-waterfalls", afterPass("instruction-select"), restoreExecAfterWaterfalls},
          {"regwave-fall-back-selection", afterPass("instruction-select"), fallBackOnSelectionDag},
          {"regwave-negate-packed-integers", Stage::AfterSelection, negatePackedIntegers}};
}

} // namespace regwave::repairs
