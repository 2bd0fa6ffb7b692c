// Where an object holds its registers.
#pragma once

#include "pipeline/vgpr_arrays/object.h"

#include "llvm/ADT/DenseSet.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace regwave::vgpr {

/// A marked object is live between any two accesses that no end of its scope separates. One in the VGPR address space
/// is live from its start, or else its alloca, to its end, or else the function's.
class Lifetime {
public:
  explicit Lifetime(const Object &object);

  bool contains(const llvm::Instruction &instruction) const { return live.contains(&instruction); }
  bool overlaps(const Lifetime &other) const;
  /// The calls of functions and of inline assembly within it, in the function's order.
  llvm::SmallVector<llvm::CallBase *> calls() const;

private:
  llvm::Function *function;
  llvm::DenseSet<const llvm::Instruction *> live;
};

/// Puts Start and End markers wherever control enters and leaves the lifetimes of these placed objects.
void markLifetimes(llvm::Function &function, llvm::ArrayRef<Object> objects);

/// States the lifetimes of the function's placed objects in calls of llvm.amdgcn.vgpr.lifetime.start and .end, as
/// upstream's allocation pass does.
void declareLifetimes(llvm::Function &function);

} // namespace regwave::vgpr
