// LLVM takes some values for the same in all lanes that are not, and then keeps one lane's value or drops a readlane:
//
//   threadIdx.x & mask                   // if the mask's low bits are zero, though the mask itself may differ
//   __builtin_amdgcn_ds_permute(4, 7)    // if its operands are uniform, though only lane 1 gets the 7
//
// The same goes for set.inactive and for some buffer atomics. And where AMDGPUUniformIntrinsicCombine folds
// `ballot(c) == 0` to `!c`, it takes that for uniform even after a loop that lanes leave on different trips.
#include "pipeline/repairs/ir/uniformity.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace regwave::repairs {
namespace {

constexpr auto Uniformity = &TargetInfo::getInstructionUniformity;

bool differsByLane(const Value *value) {
  const auto *call = dyn_cast<IntrinsicInst>(value);
  if (!call || call->getType()->isVoidTy()) return false;
  switch (call->getIntrinsicID()) {
  case Intrinsic::amdgcn_ds_permute:
  case Intrinsic::amdgcn_set_inactive:
  case Intrinsic::amdgcn_set_inactive_chain_arg: return true;
  default: return call->getCalledFunction()->getName().contains(".buffer.atomic.");
  }
}

bool masksItemByLane(const TargetInfo &info, const Value *value) {
  const Value *mask = nullptr;
  return match(value, m_c_And(m_Intrinsic<Intrinsic::amdgcn_workitem_id_x>(), m_Value(mask))) &&
         !isFixedForWave(info, mask);
}

/// Whether `ballot(condition) == 0` feeds, perhaps through more of the same, an intrinsic outside `block`.
bool isVotedOnElsewhere(const Value *condition, const BasicBlock *block) {
  for (const User *ballot : condition->users()) {
    if (!match(ballot, m_Intrinsic<Intrinsic::amdgcn_ballot>())) continue;
    for (const User *none : ballot->users()) {
      if (!match(none, m_c_SpecificICmp(ICmpInst::ICMP_EQ, m_Specific(ballot), m_Zero()))) continue;
      auto isVote = [&](const User *user) {
        const auto *call = dyn_cast<IntrinsicInst>(user);
        return call && call->isConvergent() && call->getParent() != block;
      };
      if (any_of(none->users(), isVote) || isVotedOnElsewhere(none, block)) return true;
    }
  }
  return false;
}

} // namespace

bool isFixedForWave(const TargetInfo &info, const Value *value, unsigned depth) {
  constexpr unsigned MaxDepth = 8;
  if (isa<Constant>(value)) return true;
  if (depth == MaxDepth || stock<Uniformity>(info, value) == InstructionUniformity::NeverUniform) return false;
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction) return true;
  if (isa<PHINode>(instruction) || (isa<CallBase>(instruction) && cast<CallBase>(instruction)->isConvergent()) ||
      (instruction->mayReadFromMemory() && !instruction->hasMetadata(LLVMContext::MD_invariant_load)))
    return false;
  return all_of(instruction->operand_values(),
                [&](const Value *each) { return isFixedForWave(info, each, depth + 1); });
}

InstructionUniformity uniformityOf(const TargetInfo &self, const Value *value) {
  const InstructionUniformity claimed = stock<Uniformity>(self, value);
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || claimed == InstructionUniformity::NeverUniform) return claimed;
  if (const auto *phi = dyn_cast<PHINode>(value); phi && recordsDivergentExit(self, *phi))
    return InstructionUniformity::NeverUniform;
  if (differsByLane(value) || (value->getType()->isIntegerTy(1) && isVotedOnElsewhere(value, instruction->getParent())))
    return InstructionUniformity::NeverUniform;
  return claimed == InstructionUniformity::AlwaysUniform && masksItemByLane(self, value)
             ? InstructionUniformity::Default
             : claimed;
}

} // namespace regwave::repairs
