// Keeps a stock pass from seeing how an operand is computed.
#pragma once

namespace llvm {
class Use;
} // namespace llvm

namespace regwave::repairs {

/// Puts a freeze between the operand and its user. The next run of revealHidden takes it out again.
void hide(llvm::Use &operand);

} // namespace regwave::repairs
