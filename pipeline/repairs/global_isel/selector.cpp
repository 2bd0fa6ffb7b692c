// GlobalISel's last step has four faults.
//
// 1. On gfx950 it merges a tree of AND, OR and XOR into one v_bitop3. If the tree uses a part of itself twice, the
//    truth table may be worked out for other operands than the instruction ends up with:
//
//      t = a & c; r = ((b ^ t) | t) & ~t          ; v_bitop3_b32 r, b, c, a bitop3:0x72, where 0x70 is right
//
//    Each table is checked against the tree. Where it is wrong, the instruction does only the last operation.
//
// 2. It gives a pair of halves the 16-bit v_bitop3, which computes only the low one. The pair gets the 32-bit form.
//
// 3. It leaves it to the users of an SMFMAC to give the result a register class. Another SMFMAC does not, and
//    later passes crash. Such a result gets the class that the instruction asks for.
//
// 4. It may erase an instruction and only then fail to select it, and the report of that failure crashes. The function
//    is given up without the report.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/overrides.h"
#include "pipeline/repairs/global_isel/generic.h"
#include "pipeline/repairs/global_isel/overrides.h"

#include "llvm/CodeGen/GlobalISel/InstructionSelector.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// A bit for each of the eight values of three inputs.
using Table = uint8_t;
constexpr Table Inputs[] = {0xf0, 0xcc, 0xaa};

void constrainOperands(MachineInstr &instruction) {
  const TargetSubtargetInfo &gpu = instruction.getMF()->getSubtarget();
  constrainSelectedInstRegOperands(instruction, *gpu.getInstrInfo(), *gpu.getRegisterInfo(), *gpu.getRegBankInfo());
}

struct Operation {
  unsigned opcode;
  Register left, right;

  static std::optional<Operation> of(const MachineInstr &instruction) {
    if (!isa<GLogicalBinOp>(instruction)) return std::nullopt;
    return Operation{instruction.getOpcode(), instruction.getOperand(1).getReg(), instruction.getOperand(2).getReg()};
  }

  Table apply(Table a, Table b) const {
    return opcode == TargetOpcode::G_AND ? a & b : opcode == TargetOpcode::G_OR ? a | b : a ^ b;
  }
};

/// Selection goes backwards, so what leads to the instruction in hand is still generic.
class Merged {
public:
  explicit Merged(MachineInstr &instruction) : instruction(instruction), values(instruction.getMF()->getRegInfo()) {
    // The 16-bit form has modifiers before each source, and one more after the table.
    for (MachineOperand &operand : instruction.explicit_uses())
      if (operand.isReg()) sources.push_back(&operand);
  }

  bool hasThreeSources() const { return sources.size() == 3; }

  bool computes(const Operation &root) const {
    Table selected = 0;
    for (unsigned row = 0; row < 8; ++row) {
      Table where = table().getImm() >> row & 1 ? 0xff : 0;
      // One value may be several of the sources.
      for (const auto [source, input] : zip_equal(sources, Inputs))
        where &= *tableOf(source->getReg(), 0) ^ (input >> row & 1 ? 0 : 0xff);
      selected |= where;
    }
    return tableOf(root, MaxDepth) == selected;
  }

  void reduceTo(const Operation &root) {
    for (const auto [source, value] : zip_equal(sources, std::array{root.left, root.right, root.left}))
      source->setReg(value);
    table().setImm(root.apply(Inputs[0], Inputs[1]));
    constrainOperands(instruction);
  }

  /// Replaces the instruction.
  void widenTo32Bits() {
    const MachineFunction &function = *instruction.getMF();
    const MCInstrDesc &wide =
        function.getSubtarget().getInstrInfo()->get(AmdgpuNames::of(function).opcode("V_BITOP3_B32_e64"));
    const MachineInstrBuilder widened =
        BuildMI(*instruction.getParent(), instruction, instruction.getDebugLoc(), wide).add(instruction.getOperand(0));
    for (const MachineOperand *source : sources) widened.add(*source);
    widened.add(table());
    instruction.eraseFromParent();
  }

private:
  /// A tree that is any deeper counts as wrong, which bounds the time for one that has no table.
  static constexpr unsigned MaxDepth = 10;

  MachineOperand &table() const { return instruction.getOperand(sources.back()->getOperandNo() + 1); }

  Register originOf(Register value) const {
    const MachineInstr *copy = values.getVRegDef(value);
    return copy && copy->isFullCopy() && copy->getOperand(1).getReg().isVirtual()
               ? originOf(copy->getOperand(1).getReg())
               : value;
  }

  std::optional<Table> tableOf(const Operation &operation, unsigned depth) const {
    const std::optional<Table> left = tableOf(operation.left, depth);
    const std::optional<Table> right = left ? tableOf(operation.right, depth) : std::nullopt;
    return right ? std::optional(operation.apply(*left, *right)) : std::nullopt;
  }

  /// Nothing if the value does not follow from the sources.
  std::optional<Table> tableOf(Register value, unsigned depth) const {
    const Register origin = originOf(value);
    for (const auto [source, input] : zip_equal(sources, Inputs))
      if (originOf(source->getReg()) == origin) return input;
    if (const std::optional<int64_t> constant = getIConstantVRegSExtVal(origin, values))
      return *constant == 0 || *constant == -1 ? std::optional<Table>(*constant) : std::nullopt;
    const std::optional<Operation> operation = Operation::of(*values.getVRegDef(origin));
    return operation && depth > 0 ? tableOf(*operation, depth - 1) : std::nullopt;
  }

  MachineInstr &instruction;
  const MachineRegisterInfo &values;
  SmallVector<MachineOperand *, 3> sources;
};

bool select(InstructionSelector &self, MachineInstr &instruction) {
  const MachineRegisterInfo &values = instruction.getMF()->getRegInfo();
  const std::optional<Operation> root = Operation::of(instruction);
  const Register result = instruction.getNumExplicitDefs() == 1 ? instruction.getOperand(0).getReg() : Register();
  MachineBasicBlock &block = *instruction.getParent();
  if (!stock<&InstructionSelector::select>(self, instruction)) {
    if (is_contained(make_pointer_range(block), &instruction)) return false;
    block.getParent()->getProperties().setFailedISel();
    return true;
  }
  MachineInstr *selected = result.isVirtual() ? values.getUniqueVRegDef(result) : nullptr;
  if (!selected) return true;
  const StringRef name = nameOf(*selected);
  if (name.starts_with("V_SMFMAC") && !values.getRegClassOrNull(result)) constrainOperands(*selected);
  if (!root || !name.starts_with("V_BITOP3")) return true;
  Merged merged(*selected);
  if (!merged.hasThreeSources()) return true;
  if (!merged.computes(*root)) merged.reduceTo(*root);
  if (name.contains("_B16") && values.getType(result).getSizeInBits() == 32) merged.widenTo32Bits();
  return true;
}

} // namespace

void mendInstructionSelector(InstructionSelector &selector) {
  overrideVirtual<&InstructionSelector::select, select>(selector);
}

} // namespace regwave::repairs
