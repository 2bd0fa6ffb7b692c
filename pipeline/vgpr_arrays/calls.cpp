// The optimiser takes a marked object for memory, and so thinks nothing of moving a call into its lifetime:
//
//   y = f(x);  fill(a);  if (c) use(a, y);      ==>      fill(a);  if (c) use(a, f(x));
//
// That would be an error which the source does not have. Only calls without side effects move, so each result gets a
// use that has one, right behind its call. That also keeps reads of an object from sinking past the call. The uses go
// before code is generated.
#include "pipeline/vgpr_arrays/object.h"
#include "pipeline/vgpr_arrays/passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace regwave::vgpr {
namespace {

/// An operand bundle on llvm.sideeffect takes any type, and unlike llvm.fake.use it survives inlining.
constexpr StringLiteral Hold = "regwave.hold";

auto callsIn(Function &function) {
  return to_vector(
      map_range(make_filter_range(make_pointer_range(instructions(function)), IsaPred<CallInst>), CastTo<CallInst>));
}

/// The functions that inlining can bring together with a mark.
SetVector<Function *> functionsNearMarks(Module &module) {
  SetVector<Function *> functions;
  for (Function &function : module)
    if (any_of(instructions(function), isMark)) functions.insert(&function);
  for (size_t next = 0; next < functions.size(); ++next)
    for (User *user : functions[next]->users())
      if (auto *call = dyn_cast<CallInst>(user)) functions.insert(call->getFunction());
  for (size_t next = 0; next < functions.size(); ++next)
    for (CallInst *call : callsIn(*functions[next]))
      if (Function *callee = call->getCalledFunction()) functions.insert(callee);
  return functions;
}

/// Any other call that lands in a lifetime is inlined there.
bool staysACall(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  return callee && !callee->isIntrinsic() && (call.isNoInline() || callee->isDeclaration());
}

} // namespace

bool holdCalls(Module &module) {
  bool changed = false;
  for (Function *function : functionsNearMarks(module))
    for (CallInst *call : callsIn(*function)) {
      if (!staysACall(*call) || call->use_empty() || call->isMustTailCall()) continue;
      Function *effect = Intrinsic::getOrInsertDeclaration(&module, Intrinsic::sideeffect);
      const OperandBundleDef result(Hold.str(), std::vector<Value *>{call});
      IRBuilder<>(call->getNextNode()).CreateCall(effect, {}, result)->setOnlyAccessesInaccessibleMemory();
      changed = true;
    }
  return changed;
}

bool releaseCalls(Function &function, const TargetMachine &, FunctionAnalysisManager &) {
  SmallVector<WeakTrackingVH> results;
  for (CallInst *use : callsIn(function)) {
    const auto hold = use->getOperandBundle(Hold);
    if (!hold) continue;
    results.emplace_back(hold->Inputs.front());
    use->eraseFromParent();
  }
  const bool changed = !results.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(results);
  return changed;
}

} // namespace regwave::vgpr
