// HIP cannot give a function an LLVM attribute, so settings come as __attribute__((annotate("key=value"))).
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace regwave {

struct Annotation {
  llvm::Function *function;
  llvm::StringRef value; ///< Empty if the annotation is the key alone.
};

llvm::SmallVector<Annotation> annotationsWithKey(const llvm::Module &module, llvm::StringRef key);

} // namespace regwave
