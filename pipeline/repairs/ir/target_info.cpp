// The target makes a new object to answer IR passes for each function, so the function that makes it is overridden too.
#include "pipeline/repairs/ir/target_info.h"

#include "pipeline/framework/expose.h"
#include "pipeline/repairs/ir/passes.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace regwave {
namespace {

struct Implementation {
  friend constexpr auto member(Implementation);
};
struct OptimizerTarget {
  friend constexpr auto member(OptimizerTarget);
};
template struct Expose<Implementation, &TargetTransformInfo::TTIImpl>;
template struct Expose<OptimizerTarget, &PassBuilder::TM>;

TargetTransformInfo makeTargetInfo(const TargetMachine &target, const Function &function) {
  using repairs::TargetInfo;
  TargetTransformInfo info = stock<&TargetMachine::getTargetTransformInfo>(target, function);
  const TargetInfo &answers = *(info.*member(Implementation()));
  overrideVirtual<&TargetInfo::getInstructionUniformity, repairs::uniformityOf>(answers);
  overrideVirtual<&TargetInfo::instCombineIntrinsic, repairs::foldIntrinsic>(answers);
  overrideVirtual<&TargetInfo::getInstructionCost, repairs::costOf>(answers);
  overrideVirtual<&TargetInfo::rewriteIntrinsicWithAddressSpace, repairs::moveToAddressSpace>(answers);
  return info;
}

} // namespace

void repairs::correctTargetInfo(const TargetMachine &target) {
  overrideVirtual<&TargetMachine::getTargetTransformInfo, makeTargetInfo>(target);
}

void repairs::correctTargetInfo(const PassBuilder &optimizer) {
  const TargetMachine *target = optimizer.*member(OptimizerTarget());
  if (target && target->getTargetTriple().isAMDGCN()) correctTargetInfo(*target);
}

} // namespace regwave
