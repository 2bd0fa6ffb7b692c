// Chooses, for each kernel, whether the accumulators of MFMA and SMFMAC live in VGPRs or in AGPRs.
//
// From gfx90a on, a matrix instruction takes either. Most other instructions take only VGPRs, so AGPRs cost copies:
//
//   v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[6:7], a[0:3]      v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]
//   v_accvgpr_read_b32 v0, a0    ; and so on
//
// Yet only AGPRs reach past 256 registers, and only they keep a wide accumulator across a call. Stock picks the form
// at instruction selection, from an attribute and before it knows any of that. Here:
//
// 1. Work out how many AGPRs inline asm and callees need, and have everything selected in VGPR form. (plan.cpp)
// 2. Once live intervals show what the VGPRs cannot hold, move that to AGPRs, cheapest first. (placement.cpp)
// 3. Report the form that the final code has, and why. (report.cpp)
#pragma once

#include "pipeline/framework/pass.h"

namespace regwave::mfma {

bool planForms(llvm::Module &module, const llvm::TargetMachine &target, llvm::FunctionAnalysisManager &);
bool applySplit(llvm::MachineFunction &function, MachineAnalyses &);

bool placeUnoptimized(llvm::MachineFunction &function, MachineAnalyses &analyses);
bool placeBeforeScheduling(llvm::MachineFunction &function, MachineAnalyses &analyses);
bool placeAfterScheduling(llvm::MachineFunction &function, MachineAnalyses &analyses);

bool reportForm(llvm::MachineFunction &function, MachineAnalyses &analyses);

/// Gives the function the split that it is to have after selection. Returns false if none is planned.
bool applyPendingSplit(llvm::Function &function);

} // namespace regwave::mfma
