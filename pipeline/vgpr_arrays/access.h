// A load or a store of any scalar or vector, at any byte offset, in terms of the dwords that hold it.
#pragma once

#include "pipeline/framework/pass.h"
#include "pipeline/vgpr_arrays/indexing.h"
#include "pipeline/vgpr_arrays/offsets.h"

namespace regwave::vgpr {

/// The three steps are apart because lowering changes the control flow that the analyses describe. So all of a
/// function's accesses take one step before any takes the next.
class Access {
public:
  /// Emits the arithmetic of the indices. `update` is as in Window.
  Access(llvm::Instruction &instruction, Registers registers, Offset offset, unsigned update);
  /// Finds which values the indices can have, and whether the lanes agree on them.
  void analyze(llvm::FunctionAnalysisManager &analyses);
  /// Emits the markers. The instruction is left without uses.
  void lower(IndexingContext &context);

  unsigned loopDepth = 0; ///< Known after the analysis.

private:
  void addWindow(llvm::IRBuilderBase &builder, Offset start, unsigned width);
  void lowerLoad(llvm::IRBuilderBase &builder, IndexingContext &context);
  void lowerStore(llvm::IRBuilderBase &builder, IndexingContext &context);

  llvm::Instruction *instruction;
  Registers registers;
  unsigned bytes;
  llvm::Value *shift; ///< The bits of the first dword that precede the value.
  /// As many dwords as the value has, and then the dword of its last byte if the shift can push that out of them.
  llvm::SmallVector<Window, 1> windows;
  llvm::SmallVector<Offset, 1> starts; ///< Of each window.
};

} // namespace regwave::vgpr
