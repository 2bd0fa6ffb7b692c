// StructurizeCFG hoists a free instruction out of an else block, and has the PHIs before that block pass its value on.
// It assumes that lanes reach the block by one edge, which holds only in a plain if and else:
//
//   if (a) { x = f(); if (!b) goto end; }
//   x = v[3];                                // lanes that come through the first line keep f()
//   end:
//
// The pass asks for the instruction's latency, which nothing else in the back end does. Elsewhere than in that plain
// shape, the answer is now above zero.
#include "pipeline/repairs/ir/target_info.h"

#include "llvm/IR/CFG.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

bool isSideOfDiamond(const BasicBlock &block) {
  const BasicBlock *fork = block.getSinglePredecessor(), *join = block.getSingleSuccessor();
  return fork && join->hasNPredecessors(2) &&
         all_of(successors(fork), [&](const BasicBlock *side) { return side->getSingleSuccessor() == join; });
}

bool mayBeHoistedWrongly(const Instruction &instruction) {
  const BasicBlock *block = instruction.getParent();
  return block && block->getSingleSuccessor() && any_of(instruction.users(), IsaPred<PHINode>) &&
         !isSideOfDiamond(*block);
}

} // namespace

InstructionCost costOf(const TargetInfo &self, const User *user, ArrayRef<const Value *> operands,
                       TargetTransformInfo::TargetCostKind kind) {
  const InstructionCost cost = stock<&TargetInfo::getInstructionCost>(self, user, operands, kind);
  const auto *instruction = dyn_cast<Instruction>(user);
  if (kind != TargetTransformInfo::TCK_Latency || cost != 0 || !instruction) return cost;
  return mayBeHoistedWrongly(*instruction) ? TargetTransformInfo::TCC_Basic : cost;
}

} // namespace regwave::repairs
