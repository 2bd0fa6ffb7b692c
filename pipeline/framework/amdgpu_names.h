// AMDGPU's opcodes, registers, classes and passes, by the names that MIR shows. LLVM's packages leave out the headers
// that number them.
//
// A name that this LLVM lacks ends the compilation with a message that gives it.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/MC/MCRegister.h"

namespace llvm {
class MachineFunction;
class TargetRegisterClass;
class TargetSubtargetInfo;
} // namespace llvm

namespace regwave {

class AmdgpuNames {
public:
  /// The numbering is the same for every GPU, so it is read once in a process.
  static const AmdgpuNames &of(const llvm::MachineFunction &function);

  unsigned opcode(llvm::StringRef name) const;                                ///< "S_MOV_B32"
  llvm::MCRegister reg(llvm::StringRef name) const;                           ///< "EXEC", "M0", "VGPR4_VGPR5"
  const llvm::TargetRegisterClass &registerClass(llvm::StringRef name) const; ///< "VReg_64"
  unsigned pressureSet(llvm::StringRef name) const;                           ///< "VGPR_32"

  /// v[first : first + count - 1]. Tuples have 1 to 12, 16 or 32 registers.
  llvm::MCRegister vgprs(unsigned first, unsigned count = 1) const;

private:
  explicit AmdgpuNames(const llvm::TargetSubtargetInfo &subtarget);

  // The keys point into LLVM's own tables. Copying 50,000 names would take as long as compiling a small kernel.
  llvm::DenseMap<llvm::StringRef, unsigned> opcodes, pressureSets;
  llvm::DenseMap<llvm::StringRef, llvm::MCRegister> registers;
  llvm::DenseMap<llvm::StringRef, const llvm::TargetRegisterClass *> classes;
};

/// The ID of a pass of the legacy pass manager, such as "si-lower-control-flow".
const void *legacyPassNamed(llvm::StringRef name);

} // namespace regwave
