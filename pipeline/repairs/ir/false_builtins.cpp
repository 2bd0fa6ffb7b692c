// LLVM folds two kinds of call by a meaning that they do not have:
//
//   __builtin_amdgcn_wave_reduce_add_u32(1, 0)        // becomes 1, though it counts the active lanes
//   __device__ float rootn(float x, int n) { ... }    // rootn(x, 2) becomes sqrt(x), whatever the body says
//
// The second happens to any function whose mangled name is that of one of OpenCL's. Even for OpenCL's own pow, powr
// and rootn, those folds are wrong at -0, at infinity or below zero. Both folds leave alone a call marked `nobuiltin`.
#include "pipeline/repairs/ir/passes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

bool dependsOnLaneCount(const Function &callee) {
  StringRef name = callee.getName();
  return name.consume_front("llvm.amdgcn.wave.reduce.") &&
         is_contained({"add", "sub", "xor", "fadd", "fsub"}, name.split('.').first);
}

/// HIP's own functions of those names are static, which their mangled names show.
bool resemblesOpenClMath(const Function &callee) {
  StringRef name = callee.getName();
  return name.consume_front("_Z") && !name.empty() && isDigit(name.front()) &&
         callee.getReturnType()->isFPOrFPVectorTy();
}

} // namespace

bool markFalseBuiltins(Module &module) {
  bool changed = false;
  for (Function &callee : module) {
    if (!dependsOnLaneCount(callee) && !resemblesOpenClMath(callee)) continue;
    for (User *user : callee.users()) {
      auto *call = dyn_cast<CallBase>(user);
      if (!call || call->getCalledOperand() != &callee || call->isNoBuiltin()) continue;
      call->addFnAttr(Attribute::NoBuiltin);
      changed = true;
    }
  }
  return changed;
}

} // namespace regwave::repairs
