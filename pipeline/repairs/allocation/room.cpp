#include "pipeline/repairs/allocation/room.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace regwave {
namespace {

using Classes = SmallVector<const TargetRegisterClass *>;

/// The most places of one width, side by side, that a value of another width can overlap.
unsigned overlapped(unsigned valueBits, unsigned placeBits) { return divideCeil(valueBits, placeBits) + 1; }

/// Counts members of the class that overlap neither what is taken nor each other.
bool hasPlaces(const TargetRegisterClass &values, unsigned needed, const BitVector &reserved, LiveRegUnits taken) {
  for (const MCRegister place : values) {
    if (reserved[place] || !taken.available(place)) continue;
    if (--needed == 0) return true;
    taken.addReg(place);
  }
  return false;
}

} // namespace

bool hasRoomForAllOperands(const MachineFunction &function, unsigned withheld) {
  const MachineRegisterInfo &values = function.getRegInfo();
  const TargetRegisterInfo &registers = *values.getTargetRegisterInfo();
  // A physical register that is named anywhere is taken to be live everywhere.
  LiveRegUnits named(registers);
  DenseMap<const TargetRegisterClass *, unsigned> placesNeeded;
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instruction : block.instrs()) {
      if (instruction.isDebugInstr()) continue;
      Classes operands;
      for (const MachineOperand &operand : instruction.operands()) {
        const Register reg = operand.isReg() ? operand.getReg() : Register();
        if (reg.isPhysical()) named.addReg(reg);
        if (reg.isVirtual()) operands.push_back(values.getRegClass(reg));
      }
      for (const TargetRegisterClass *operand : operands) {
        const unsigned bits = registers.getRegSizeInBits(*operand);
        // The operand's own term leaves a place for it.
        unsigned places = withheld ? overlapped(32 * withheld, bits) : 0;
        for (const TargetRegisterClass *other : operands)
          places += overlapped(registers.getRegSizeInBits(*other), bits);
        placesNeeded[operand] = std::max(placesNeeded[operand], places);
      }
    }
  const BitVector reserved = registers.getReservedRegs(function);
  return all_of(placesNeeded, [&](const auto &need) { return hasPlaces(*need.first, need.second, reserved, named); });
}

std::vector<MachineInstr *> crowdedByTuples(MachineFunction &function) {
  constexpr unsigned WideBits = 256;
  const MachineRegisterInfo &values = function.getRegInfo();
  const TargetRegisterInfo &registers = *values.getTargetRegisterInfo();
  const auto bitsOf = [&](Register reg) -> unsigned { return registers.getRegSizeInBits(reg, values); };
  BitVector reserved;
  std::vector<MachineInstr *> crowded;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block) {
      SmallSetVector<Register, 4> tuples;
      bool namesPart = false;
      for (const MachineOperand &operand : instruction.operands())
        if (operand.isReg() && operand.getReg().isVirtual() && bitsOf(operand.getReg()) >= WideBits)
          tuples.insert(operand.getReg()), namesPart |= operand.getSubReg() != 0;
      if (tuples.size() < 2 || !namesPart || instruction.isMetaInstruction()) continue;
      if (reserved.empty()) reserved = registers.getReservedRegs(function);
      const Register widest = std::ranges::max(tuples, {}, bitsOf);
      // The narrow operands can take one more place.
      const unsigned places = sum_of(map_range(tuples, bitsOf), 0u) / bitsOf(widest) + 1;
      if (!hasPlaces(*values.getRegClass(widest), places, reserved, LiveRegUnits(registers)))
        crowded.push_back(&instruction);
    }
  return crowded;
}

} // namespace regwave
