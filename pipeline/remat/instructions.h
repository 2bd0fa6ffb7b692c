// What may be computed a second time, and what that costs.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/CodeGen/Register.h"

namespace llvm {
class MachineFunction;
class MachineInstr;
class MachineOperand;
class MachineRegisterInfo;
class TargetInstrInfo;
} // namespace llvm

namespace regwave::remat {

/// Why a value has to stay in its register.
enum class Obstacle : uint8_t {
  None,
  Merged,
  Memory,
  Convergent,
  Effects,
  Lanes,
  NoPlace,
  Inputs,
  Loop,
  Cost,
  InUse,
};

/// Completes "12 registers ...".
llvm::StringRef describe(Obstacle obstacle);

/// In the cycles for which one wave takes up a compute unit.
struct Cost {
  float compute = 0, memory = 0;

  float total() const { return compute + memory; }
};

class InstructionRules {
public:
  explicit InstructionRules(const llvm::MachineFunction &function);

  /// None if the results depend on the register operands alone, and nothing else comes of the instruction.
  Obstacle obstacleTo(const llvm::MachineInstr &instruction);
  Cost costOf(const llvm::MachineInstr &instruction);
  bool dependsOnExec(const llvm::MachineInstr &instruction) const;
  /// Whether the instruction may look at what the operand holds for lanes that are switched off.
  bool seesInactiveLanes(const llvm::MachineOperand &use);

  /// SCC and VCC, which carry a result to an instruction close by. The two get different bits, all others none.
  unsigned flagBit(llvm::Register reg) const;

private:
  enum class Kind : uint8_t { ScalarAlu, VectorAlu, TakesLaneMask, CrossLane, Matrix, ScalarAnd, Load, Lds, Other };

  Kind kindOf(const llvm::MachineInstr &instruction);
  bool isExec(llvm::Register reg) const { return reg == exec || reg == execLow; }
  bool isMaskedByExec(const llvm::MachineInstr &scalarAnd) const;
  bool canRepeat(const llvm::MachineOperand &operand, Kind kind) const;

  const llvm::TargetInstrInfo &instructions;
  const llvm::MachineRegisterInfo &registers;
  llvm::Register exec, execLow, scc, vcc, vccLow, vccHigh, mode, flatScratch;
  llvm::DenseMap<unsigned, Kind> kinds;
};

} // namespace regwave::remat
