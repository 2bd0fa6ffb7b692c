// What the repairs of GlobalISel share.
#pragma once

#include "pipeline/framework/opcode_name.h"

#include "llvm/CodeGen/GlobalISel/GenericMachineInstrs.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/RegisterBankInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

namespace regwave::repairs {

/// None once GlobalISel has given up, because the code is then broken off halfway and about to be discarded.
inline llvm::SmallVector<llvm::MachineInstr *> instructionsWhere(llvm::MachineFunction &function, auto isWanted) {
  llvm::SmallVector<llvm::MachineInstr *> found;
  if (function.getProperties().hasFailedISel()) return found;
  for (llvm::MachineBasicBlock &block : function)
    for (llvm::MachineInstr &instruction : block)
      if (isWanted(instruction)) found.push_back(&instruction);
  return found;
}

inline bool isIntrinsic(const llvm::MachineInstr &instruction, llvm::Intrinsic::ID id) {
  const auto *call = llvm::dyn_cast<llvm::GIntrinsic>(&instruction);
  return call && call->is(id);
}

/// "SGPR" or "VGPR".
inline const llvm::RegisterBank &bankNamed(const llvm::MachineFunction &function, llvm::StringRef name) {
  const llvm::RegisterBankInfo &banks = *function.getSubtarget().getRegBankInfo();
  for (unsigned index = 0; index < banks.getNumRegBanks(); ++index)
    if (banks.getRegBank(index).getName() == name) return banks.getRegBank(index);
  llvm::reportFatalUsageError("regwave needs the AMDGPU register bank '" + name + "', which this LLVM does not have");
}

} // namespace regwave::repairs
