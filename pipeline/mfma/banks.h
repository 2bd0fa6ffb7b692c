// The two banks of vector registers, and the matrix instructions that take either.
#pragma once

#include "llvm/CodeGen/Register.h"

namespace llvm {
class MachineFunction;
class MachineInstr;
class MachineOperand;
class TargetRegisterClass;
} // namespace llvm

namespace regwave::mfma {

constexpr unsigned RegisterBits = 32;

enum class Bank { None, Vgpr, Agpr, Either };

/// None for a scalar register.
Bank bankOf(const llvm::MachineFunction &function, llvm::Register reg);

/// The class of aligned tuples of `count` VGPRs or AGPRs.
const llvm::TargetRegisterClass &tupleClass(const llvm::MachineFunction &function, Bank bank, unsigned count);

/// How many 32-bit registers a virtual register, or the part that an operand names, takes.
unsigned widthOf(const llvm::MachineFunction &function, llvm::Register reg);
unsigned widthOf(const llvm::MachineOperand &operand);

/// How many of a bank's registers the function may use.
unsigned capacityOf(const llvm::MachineFunction &function, Bank bank);

bool isMatrixInstruction(const llvm::MachineInstr &instruction);

/// The result of a matrix instruction and its addend. The two share a bank.
bool isAccumulator(const llvm::MachineOperand &operand);

/// Changes the opcode to the one whose accumulator is in AGPRs. SMFMAC has one opcode for both.
void useAgprOpcode(llvm::MachineInstr &instruction);

} // namespace regwave::mfma
