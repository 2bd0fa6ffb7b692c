// Replaces placed objects with markers, so that the back end sees no memory:
//
//   %p = getelementptr i32, ptr %a, i32 %i
//   %x = load i32, ptr %p                   ; %x = call i32 asm "regwave.vgpr.read.at 0 96 0"(i32 %i)
//
// 1. Bring every access down to a load or a store, and mark where lifetimes start and end.
// 2. Restate each pointer as an offset.
// 3. Lower each access by what is known of its offset, and remove the objects.
#include "pipeline/vgpr_arrays/access.h"
#include "pipeline/vgpr_arrays/forward.h"
#include "pipeline/vgpr_arrays/lifetime.h"
#include "pipeline/vgpr_arrays/passes.h"
#include "pipeline/vgpr_arrays/simplify.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace regwave::vgpr {
namespace {

using Replacements = SmallDenseMap<Instruction *, WeakTrackingVH>;

/// What a comparison of pointers, or a pointer's integer value, comes to in offsets.
Value *restate(Instruction &user, Offsets &offsets) {
  IRBuilder<> builder(&user);
  Value *first = offsets.addressOf(builder, user.getOperand(0));
  auto *comparison = dyn_cast<ICmpInst>(&user);
  if (!comparison) return builder.CreateZExtOrTrunc(first, user.getType());
  return builder.CreateICmp(comparison->getPredicate(), first, offsets.addressOf(builder, user.getOperand(1)));
}

/// Reduces `a[i] += x` to a store of x, and returns its operation. Every register can then take x or 0, and no selects
/// are needed to read the element. Returns 0 for any other access.
unsigned takeUpdate(Instruction &access, const Object &object) {
  auto *store = dyn_cast<StoreInst>(&access);
  if (!store || !store->isSimple() || store->getAlign() < DwordBytes) return 0;
  auto *operation = dyn_cast<BinaryOperator>(store->getValueOperand());
  if (!operation || !operation->hasOneUse() || !operation->getType()->isIntegerTy(32)) return 0;
  const unsigned opcode = operation->getOpcode();
  if (!operation->isBitwiseLogicOp() && opcode != Instruction::Add && opcode != Instruction::Sub) return 0;
  for (unsigned side : seq(operation->isCommutative() ? 2U : 1U)) {
    auto *load = dyn_cast<LoadInst>(operation->getOperand(side));
    if (!load || !load->isSimple() || !load->hasOneUse() || load->getParent() != store->getParent() ||
        load->getPointerOperand() != store->getPointerOperand() ||
        any_of(make_range(load->getIterator(), store->getIterator()),
               [&](Instruction &between) { return between.mayWriteToMemory() && object.users.contains(&between); }))
      continue;
    store->setOperand(0, operation->getOperand(1 - side));
    operation->eraseFromParent();
    return opcode;
  }
  return 0;
}

std::vector<Access> restatePointers(ArrayRef<Object> objects) {
  std::vector<std::tuple<Instruction *, Registers, Offset, unsigned>> found;
  Replacements replacements;
  for (const Object &object : objects) {
    Offsets offsets(object);
    for (Instruction *user : object.users) {
      if (Value *pointer = getLoadStorePointerOperand(user))
        found.emplace_back(user, *object.placement(), offsets.of(pointer), takeUpdate(*user, object));
      else if (!isHint(*user) && !replacements.contains(user))
        replacements[user] = restate(*user, offsets);
    }
  }
  std::vector<Access> accesses;
  accesses.reserve(found.size());
  for (auto [instruction, registers, offset, update] : found)
    if (!isa<LoadInst>(instruction) || !instruction->use_empty() || instruction->isVolatile())
      accesses.emplace_back(*instruction, registers, offset, update);
  // This comes last because offsets may hold the old values. It precedes the analyses, to which a flat pointer into
  // private memory is divergent.
  for (const auto &[user, replacement] : replacements) user->replaceAllUsesWith(replacement);
  return accesses;
}

/// With RDNA3's 16-bit registers, GlobalISel miscompiles or refuses much of the code for parts of a dword.
void avoidHalfRegisters(Function &function, const TargetMachine &target) {
  if (!target.getSubtargetImpl(function)->checkFeatures("+real-true16")) return;
  const Attribute own = function.getFnAttribute("target-features");
  const StringRef features = own.isValid() ? own.getValueAsString() : target.getTargetFeatureString();
  function.addFnAttr("target-features", (features + (features.empty() ? "" : ",") + "-real-true16").str());
}

/// The hottest accesses get the first claim on selects.
void lowerInnermostFirst(std::vector<Access> &accesses, IndexingContext context) {
  auto order = to_vector(make_pointer_range(accesses));
  sort(order, [](const Access *a, const Access *b) { return std::tie(b->loopDepth, a) < std::tie(a->loopDepth, b); });
  for (Access *access : order) access->lower(context);
}

void erase(ArrayRef<Object> objects) {
  SetVector<Instruction *> dead;
  for (const Object &object : objects) dead.insert_range(concat<Instruction *const>(object.users, object.pointers));
  for (Instruction *instruction : dead) instruction->replaceAllUsesWith(PoisonValue::get(instruction->getType()));
  for (Instruction *instruction : dead) instruction->eraseFromParent();
}

/// The back end would otherwise sink a call without side effects towards its use, and so perhaps into a lifetime.
void anchorCalls(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction); call && !isa<IntrinsicInst>(call)) call->setConvergent();
}

void eraseUnusedArithmetic(Function &function) {
  SmallVector<WeakTrackingVH> all(make_pointer_range(instructions(function)));
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(all);
}

} // namespace

bool lowerObjects(Function &function, const TargetMachine &target, FunctionAnalysisManager &analyses) {
  std::vector<Object> objects = findObjects(function);
  if (objects.empty()) return false;
  if (!all_of(objects, [](const Object &object) { return object.placement().has_value(); }))
    reportFatalUsageError("VGPR objects must be placed before they are lowered; run regwave-place-vgpr-objects first");
  simplifyAccesses(function, analyses);
  forwardReads(function, analyses);
  markLifetimes(function, findObjects(function));
  // Splitting edges can add PHIs of pointers.
  objects = findObjects(function);

  std::vector<Access> accesses = restatePointers(objects);
  analyses.invalidate(function, PreservedAnalyses::none());
  for (Access &access : accesses) access.analyze(analyses);
  analyses.invalidate(function, PreservedAnalyses::none());
  const TargetSubtargetInfo &gpu = *target.getSubtargetImpl(function);
  lowerInnermostFirst(accesses,
                      {gpu.checkFeatures("+wavefrontsize64") ? 64U : 32U, gpu.checkFeatures("+gfx940-insts")});
  erase(objects);
  if (target.Options.EnableGlobalISel) avoidHalfRegisters(function, target);
  anchorCalls(function);
  eraseUnusedArithmetic(function);
  return true;
}

} // namespace regwave::vgpr
