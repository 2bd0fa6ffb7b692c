// Reads and writes of consecutive dwords of an object, at an index that may differ between lanes.
#pragma once

#include "pipeline/vgpr_arrays/marker.h"

#include "llvm/ADT/SmallVector.h"

namespace regwave::vgpr {

using Dwords = llvm::SmallVector<llvm::Value *, 4>;

struct Window {
  unsigned firstRegister; ///< Of the object.
  unsigned width;         ///< In dwords.
  llvm::Value *index;     ///< Of its first dword.
  /// The values that the index has in a correct program, in rising order. Empty if the window cannot lie in the object.
  llvm::SmallVector<unsigned> positions{};
  bool mayStray = false; ///< Nothing proves that the index stays between the first and the last of those.
  bool isDivergent = false;
};

/// Both may split the builder's block. The builder stays in front of the same instruction.
Dwords readWindow(llvm::IRBuilderBase &builder, const Window &window, unsigned waveSize);
/// Changes the bits that are set in `masks`.
void writeWindow(llvm::IRBuilderBase &builder, const Window &window, unsigned waveSize, const Dwords &values,
                 const Dwords &masks);

} // namespace regwave::vgpr
