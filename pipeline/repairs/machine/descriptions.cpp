// LLVM's table of instructions says too little of some that work across lanes. Scaled MFMA, RDNA3's WMMA and three
// forms of v_permlane pass for ordinary arithmetic, and are sunk, hoisted or merged to where other lanes are on:
//
//   s_and_saveexec_b32 s0, vcc_lo            v_permlanex16_var_b32 v1, v1, v2
//   v_permlanex16_var_b32 v1, v1, v2         s_and_saveexec_b32 s0, vcc_lo
//
// A DPP instruction is said to commute, though only its first source comes from another lane. A wave reduction is not
// said to overwrite SCC, and so is scheduled between a comparison and its use.
//
// The subtarget is given a corrected copy of the table. That reaches every pass that moves code, and also the opcodes
// that later passes turn these into.
#include "pipeline/framework/expose.h"
#include "pipeline/repairs/machine/passes.h"

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

#include <cstring>

using namespace llvm;

namespace regwave {
namespace {

// MCInstrInfo can only be initialised whole, from members that it does not give out.
struct LastDescription {
  friend constexpr auto member(LastDescription);
};
template struct Expose<LastDescription, &MCInstrInfo::LastDesc>;

} // namespace
} // namespace regwave

namespace regwave::repairs {
namespace {

/// SMFMAC and SWMMAC match too. Stock leaves transposing loads where they are, but regwave's remat goes by the flag.
bool readsOtherLanes(StringRef name) {
  constexpr StringLiteral Parts[] = {"MFMA", "WMMA", "PERMLANE", "_dpp", "_DPP", "_LOAD_TR", "_TR_B"};
  return any_of(Parts, [&](StringRef part) { return name.contains(part); });
}

/// Descriptions are stored from the last opcode to the first. Their operand lists follow, and are found by distance.
std::vector<MCInstrDesc> copyOfTable(const MCInstrInfo &instructions) {
  const ArrayRef descriptions(&instructions.get(instructions.getNumOpcodes() - 1), instructions.getNumOpcodes());
  auto offsetOf = [&](const void *end) -> size_t {
    return static_cast<const char *>(end) - reinterpret_cast<const char *>(descriptions.data());
  };
  size_t bytes = 0;
  for (const MCInstrDesc &each : descriptions)
    bytes = std::max({bytes, offsetOf(each.operands().end()), offsetOf(each.implicit_defs().end())});
  std::vector<MCInstrDesc> table(divideCeil(bytes, sizeof(MCInstrDesc)));
  std::memcpy(table.data(), descriptions.data(), bytes);
  return table;
}

std::vector<MCInstrDesc> correctedTable(const MCInstrInfo &instructions) {
  std::vector<MCInstrDesc> table = copyOfTable(instructions);
  // A reduction borrows this opcode's list of implicit operands, and takes the second for a result.
  constexpr StringLiteral ListsExecAndScc = "SI_EARLY_TERMINATE_SCC0";
  const MCInstrDesc *lender = nullptr;
  SmallVector<MCInstrDesc *> reductions;
  for (MCInstrDesc &each : MutableArrayRef(table).take_front(instructions.getNumOpcodes())) {
    if (!each.isPseudo()) continue;
    const StringRef name = instructions.getName(each.getOpcode());
    if (readsOtherLanes(name)) each.Flags = (each.Flags | 1ULL << MCID::Convergent) & ~(1ULL << MCID::Rematerializable);
    if (name.ends_with("_dpp")) each.Flags &= ~(1ULL << MCID::Commutable);
    if (name.starts_with("WAVE_REDUCE_")) reductions.push_back(&each);
    if (name == ListsExecAndScc) lender = &each;
  }
  if (!lender) reportFatalUsageError("regwave needs the AMDGPU opcode '" + ListsExecAndScc + "'");
  for (MCInstrDesc *reduction : reductions) {
    reduction->ImplicitOffset = lender->ImplicitOffset;
    reduction->NumImplicitDefs = 1;
  }
  return table;
}

void useCorrectedTable(const MCInstrInfo &instructions) {
  static const std::vector<MCInstrDesc> &table = *new auto(correctedTable(instructions));
  const_cast<MCInstrInfo &>(instructions).*member(LastDescription()) = &table[instructions.getNumOpcodes() - 1];
}

} // namespace

bool describeReductions(Module &module, const TargetMachine &target, FunctionAnalysisManager &) {
  for (const Function &declaration : module) {
    if (!declaration.getName().starts_with("llvm.amdgcn.wave.reduce.")) continue;
    for (const User *call : declaration.users())
      useCorrectedTable(*target.getSubtargetImpl(*cast<Instruction>(call)->getFunction())->getInstrInfo());
  }
  return false;
}

bool describeCrossLane(MachineFunction &function, MachineAnalyses &) {
  const TargetInstrInfo &instructions = *function.getSubtarget().getInstrInfo();
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block) {
      if (!readsOtherLanes(instructions.getName(instruction.getOpcode()))) continue;
      useCorrectedTable(instructions);
      instruction.setDesc(instructions.get(instruction.getOpcode()));
      changed = true;
    }
  return changed;
}

} // namespace regwave::repairs
