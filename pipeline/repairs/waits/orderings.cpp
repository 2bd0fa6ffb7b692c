// Until the memory legaliser has run, an atomic store is the same instruction as a plain one, and a fence of LDS the
// same as a fence of all memory. Where two branches end alike, LLVM keeps one copy, with the ordering and scope of
// whichever came first:
//
//   if (c) { ...; store atomic release %v, ptr %p; ... }
//   else   { ...; store %v, ptr %p; ... }                  ; both may become plain
//
// So while tails are merged, each atomic instruction and fence has one more operand, which stands for what it orders.
#include "pipeline/repairs/waits/passes.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/MC/MCContext.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

constexpr StringLiteral TagPrefix = ".Lregwave.ordering.";

/// The orderings on success and failure, the scope, and the address spaces to which a fence is limited.
using Ordering = std::tuple<AtomicOrdering, AtomicOrdering, SyncScope::ID, const MDNode *>;

std::optional<Ordering> orderingOf(const MachineInstr &instruction, const TargetInstrInfo &instructions) {
  for (const MachineMemOperand *access : instruction.memoperands())
    if (access->isAtomic())
      return Ordering{access->getSuccessOrdering(), access->getFailureOrdering(), access->getSyncScopeID(), nullptr};
  // A fence has the rest as operands.
  if (instruction.getMMRAMetadata() && instructions.getName(instruction.getOpcode()) == "ATOMIC_FENCE")
    return Ordering{{}, {}, {}, instruction.getMMRAMetadata()};
  return std::nullopt;
}

bool isTag(const MachineOperand &operand) {
  return operand.isMCSymbol() && operand.getMCSymbol()->getName().starts_with(TagPrefix);
}

} // namespace

bool tagOrderings(MachineFunction &function, MachineAnalyses &) {
  if (function.size() == 1) return false;
  SmallVector<Ordering> seen;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block) {
      const std::optional<Ordering> ordering = orderingOf(instruction, *function.getSubtarget().getInstrInfo());
      if (!ordering || instruction.isBundle()) continue;
      const size_t number = find(seen, *ordering) - seen.begin();
      if (number == seen.size()) seen.push_back(*ordering);
      instruction.addOperand(
          MachineOperand::CreateMCSymbol(function.getContext().getOrCreateSymbol(TagPrefix + Twine(number))));
    }
  return !seen.empty();
}

bool untagOrderings(MachineFunction &function, MachineAnalyses &) {
  bool changed = false;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instruction : block.instrs())
      if (const auto *tag = find_if(instruction.operands(), isTag); tag != instruction.operands_end()) {
        instruction.removeOperand(tag->getOperandNo());
        changed = true;
      }
  return changed;
}

} // namespace regwave::repairs
