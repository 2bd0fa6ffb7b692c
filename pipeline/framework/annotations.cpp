#include "pipeline/framework/annotations.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace regwave {

SmallVector<Annotation> annotationsWithKey(const Module &module, StringRef key) {
  const GlobalVariable *all = module.getNamedGlobal("llvm.global.annotations");
  if (!all || !all->hasInitializer()) return {};
  SmallVector<Annotation> found;
  for (const Value *element : all->getInitializer()->operand_values()) {
    const auto *entry = dyn_cast<ConstantStruct>(element);
    if (!entry || entry->getNumOperands() < 2) continue;
    auto *function = dyn_cast<Function>(entry->getOperand(0)->stripPointerCasts());
    StringRef text;
    if (function && getConstantStringInfo(entry->getOperand(1), text) && text.split('=').first == key)
      found.push_back({function, text.split('=').second});
  }
  return found;
}

} // namespace regwave
