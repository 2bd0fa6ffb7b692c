// A repair of what Clang emits, which must run before the optimiser has changed it.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace regwave::repairs {

bool passUnionsWhole(llvm::Module &module);

} // namespace regwave::repairs
