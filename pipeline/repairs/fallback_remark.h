// Tells the user that a function is not compiled in the way that was chosen.
#pragma once

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"

namespace regwave::repairs {

/// `-Rpass=regwave-fallback` shows the function's name, and then `text`.
inline void remarkFallback(const llvm::MachineFunction &function, llvm::StringRef kind, const llvm::Twine &text) {
  const llvm::Function &source = function.getFunction();
  source.getContext().diagnose(llvm::OptimizationRemark("regwave-fallback", kind, &source)
                               << "'" << llvm::demangle(source.getName()) << "' " << text.str());
}

} // namespace regwave::repairs
