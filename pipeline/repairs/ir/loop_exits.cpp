// The uniformity analysis misses a PHI after a loop that only records by which exit a lane has left:
//
//   for (i = 0; i < n; ++i) if (key == list[i]) { found = 1; break; }
//   atomicAdd(count, found);    // adds one lane's value, times the number of lanes
//
// It is told that such a PHI differs by lane, unless all branches of the loop are plainly uniform. A structurised loop
// has one exit, so instruction selection gets the same answers as before.
#include "pipeline/repairs/ir/uniformity.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/CycleInfo.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// If no branch of the cycle diverges, then neither does a PHI of uniform values in it. So assume that, and check.
bool branchesUniformly(const TargetInfo &info, const Cycle &cycle) {
  SmallSetVector<const Value *, 16> needed;
  for (const BasicBlock *block : cycle.blocks())
    if (!block->getSingleSuccessor()) needed.insert(block->getTerminator()->getOperand(0));
  for (size_t next = 0; next < needed.size(); ++next) {
    const auto *instruction = dyn_cast<Instruction>(needed[next]);
    if (!instruction || !cycle.contains(instruction->getParent())) {
      if (!isFixedForWave(info, needed[next])) return false;
    } else if (const auto *phi = dyn_cast<PHINode>(instruction)) {
      if (count_if(phi->blocks(), [&](const BasicBlock *from) { return !cycle.contains(from); }) > 1) return false;
      needed.insert_range(phi->operand_values());
    } else if (const InstructionUniformity own = uniformityOf(info, instruction);
               own == InstructionUniformity::Default) {
      needed.insert_range(instruction->operand_values());
    } else if (own == InstructionUniformity::NeverUniform) {
      return false;
    }
  }
  return cycle.isReducible();
}

} // namespace

bool recordsDivergentExit(const TargetInfo &info, const PHINode &phi) {
  // The analysis does see a value that the loop computes. This spares most PHIs the search for cycles.
  auto mayBeExit = [&](const Use &value) {
    const BasicBlock *from = phi.getIncomingBlock(value);
    return !from->getSingleSuccessor() && (!isa<Instruction>(value) || cast<Instruction>(value)->getParent() != from);
  };
  if (count_if(phi.incoming_values(), mayBeExit) < 2 || phi.hasConstantOrUndefValue()) return false;

  CycleInfo cycles;
  cycles.compute(const_cast<Function &>(*phi.getFunction()));
  SmallDenseMap<const Cycle *, const Value *> valueOnLeaving;
  for (const Use &value : phi.incoming_values()) {
    const Cycle *left = nullptr;
    for (const Cycle *cycle = cycles.getCycle(phi.getIncomingBlock(value)); cycle && !cycle->contains(phi.getParent());
         cycle = cycle->getParentCycle())
      left = cycle;
    if (!left || (isa<Instruction>(value) && left->contains(cast<Instruction>(value)->getParent()))) continue;
    if (valueOnLeaving.try_emplace(left, value).first->second != value && !branchesUniformly(info, *left)) return true;
  }
  return false;
}

} // namespace regwave::repairs
