// Repairs of the passes that work on IR.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace regwave::repairs {

/// Corrects what the target tells IR passes about its intrinsics and its costs. No pass may have asked yet.
void correctTargetInfo(const llvm::TargetMachine &target);
/// Does that for the optimiser's target, if it is an AMD GPU.
void correctTargetInfo(const llvm::PassBuilder &optimizer);

/// Must also run ahead of the optimiser.
bool markFalseBuiltins(llvm::Module &module);

using IrRepair = bool(llvm::Function &, const llvm::TargetMachine &, llvm::FunctionAnalysisManager &);
IrRepair layOutFatPointers, guardHints, dropFalseLdsScopes, hideWrappingOffsets, hideUnrelatedStrides,
    hideUnrelatedAccesses, revealHidden, guardFloatPatterns, keepAcquiredLoadsCoherent;

inline std::vector<Pass> irPasses() {
  const OnModule markBuiltins = [](llvm::Module &module, auto &, auto &) { return markFalseBuiltins(module); };
  return {{"regwave-mark-false-builtins", Stage::CodeGenStart, markBuiltins},
          {"regwave-lay-out-fat-pointers", Stage::CodeGenStart, layOutFatPointers},
          {"regwave-guard-hints", Stage::CodeGenStart, guardHints},
          {"regwave-drop-false-lds-scopes", beforePass("atomic-expand"), dropFalseLdsScopes},
          {"regwave-hide-wrapping-offsets", beforePass("separate-const-offset-from-gep"), hideWrappingOffsets},
          {"regwave-hide-unrelated-strides", beforePass("slsr"), hideUnrelatedStrides},
          {"regwave-reveal-indices", beforePass("nary-reassociate"), revealHidden},
          {"regwave-guard-float-patterns", beforePass("amdgpu-codegenprepare"), guardFloatPatterns},
          {"regwave-hide-unrelated-accesses", beforePass("load-store-vectorizer"), hideUnrelatedAccesses},
          {"regwave-reveal-accesses", beforePass("amdgpu-late-codegenprepare"), revealHidden},
          {"regwave-keep-loads-coherent", beforePass("si-annotate-control-flow"), keepAcquiredLoadsCoherent}};
}

} // namespace regwave::repairs
