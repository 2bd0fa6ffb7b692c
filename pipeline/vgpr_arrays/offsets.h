// An object's pointers, restated as distances from its start.
#pragma once

#include "pipeline/vgpr_arrays/object.h"

#include "llvm/ADT/DenseMap.h"

namespace regwave::vgpr {

/// variable * stride + constant, in bytes and 32 bits. The parts stay apart because they tell which dwords an access
/// can reach, and where in a dword it starts.
struct Offset {
  llvm::Value *variable = nullptr;
  uint32_t stride = 0; ///< 0 if there is no variable.
  int32_t constant = 0;

  llvm::Value *inBytes(llvm::IRBuilderBase &builder) const;
  /// Rounded down.
  llvm::Value *inDwords(llvm::IRBuilderBase &builder) const;
};

class Offsets {
public:
  explicit Offsets(const Object &object);

  /// Emits the arithmetic beside the pointer's own.
  Offset of(llvm::Value *pointer);
  /// A made-up address of 32 bits, for comparisons and differences. That of any pointer to something else is 0.
  llvm::Value *addressOf(llvm::IRBuilderBase &builder, llvm::Value *pointer);

private:
  Offset derive(llvm::Instruction &pointer);

  const Object &object;
  const int32_t base;
  llvm::DenseMap<llvm::Value *, Offset> known;
};

} // namespace regwave::vgpr
