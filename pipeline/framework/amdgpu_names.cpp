#include "pipeline/framework/amdgpu_names.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"

using namespace llvm;

namespace regwave {
namespace {

[[noreturn]] void reportMissing(StringRef kind, StringRef name) {
  reportFatalUsageError("regwave needs the AMDGPU " + kind + " '" + name + "', which this LLVM does not have");
}

template <class T> T lookUp(const DenseMap<StringRef, T> &table, StringRef kind, StringRef name) {
  auto found = table.find(name);
  if (found == table.end()) reportMissing(kind, name);
  return found->second;
}

} // namespace

AmdgpuNames::AmdgpuNames(const TargetSubtargetInfo &subtarget)
    : opcodes(subtarget.getInstrInfo()->getNumOpcodes()), registers(subtarget.getRegisterInfo()->getNumRegs()) {
  const TargetInstrInfo &instructions = *subtarget.getInstrInfo();
  const TargetRegisterInfo &info = *subtarget.getRegisterInfo();
  for (unsigned i = 0; i < instructions.getNumOpcodes(); ++i) opcodes[instructions.getName(i)] = i;
  for (unsigned i = 1; i < info.getNumRegs(); ++i) registers[info.getName(i)] = i;
  for (unsigned i = 0; i < info.getNumRegPressureSets(); ++i) pressureSets[info.getRegPressureSetName(i)] = i;
  for (const TargetRegisterClass *each : info.regclasses()) classes[info.getRegClassName(each)] = each;
}

const AmdgpuNames &AmdgpuNames::of(const MachineFunction &function) {
  static const AmdgpuNames Names(function.getSubtarget());
  return Names;
}

unsigned AmdgpuNames::opcode(StringRef name) const { return lookUp(opcodes, "opcode", name); }

MCRegister AmdgpuNames::reg(StringRef name) const { return lookUp(registers, "register", name); }

const TargetRegisterClass &AmdgpuNames::registerClass(StringRef name) const {
  return *lookUp(classes, "register class", name);
}

unsigned AmdgpuNames::pressureSet(StringRef name) const { return lookUp(pressureSets, "pressure set", name); }

MCRegister AmdgpuNames::vgprs(unsigned first, unsigned count) const {
  std::string name = "VGPR" + std::to_string(first);
  for (unsigned i = 1; i < count; ++i) name += "_VGPR" + std::to_string(first + i);
  return reg(name);
}

const void *legacyPassNamed(StringRef name) {
  const PassInfo *info = PassRegistry::getPassRegistry()->getPassInfo(name);
  // A few have their prefix only under the new pass manager.
  if (!info && name.consume_front("amdgpu-")) return legacyPassNamed(name);
  if (!info) reportMissing("pass", name);
  return info->getTypeInfo();
}

} // namespace regwave
