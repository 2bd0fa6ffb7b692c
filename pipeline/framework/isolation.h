// Lets passes run on a copy of a machine function without leaving a trace.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class Function;
} // namespace llvm

namespace regwave {

/// Keeps what `work` reports from the user, and takes back the attributes that it writes on `source`, which the copy
/// shares with the original. Returns whether it has reported an error.
bool failsInIsolation(llvm::Function &source, llvm::function_ref<void()> work);

} // namespace regwave
