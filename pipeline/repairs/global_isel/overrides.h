// The repairs that override a virtual function of one of GlobalISel's objects.
#pragma once

namespace llvm {
class InstructionSelector;
class LegalizerInfo;
class RegisterBankInfo;
} // namespace llvm

namespace regwave::repairs {

void mendProducts(const llvm::LegalizerInfo &legalizer);
void mendSignExtensions(const llvm::RegisterBankInfo &banks);
void mendSelector(llvm::InstructionSelector &selector);

} // namespace regwave::repairs
