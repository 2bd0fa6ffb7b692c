// The repairs that override a virtual function of one of GlobalISel's objects.
#pragma once

namespace llvm {
class InstructionSelector;
class LegalizerInfo;
} // namespace llvm

namespace regwave::repairs {

void mendProducts(const llvm::LegalizerInfo &legalizer);
void mendInstructionSelector(llvm::InstructionSelector &selector);

} // namespace regwave::repairs
