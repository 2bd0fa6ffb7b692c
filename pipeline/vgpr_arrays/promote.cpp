// Moves a kernel's unmarked arrays from scratch to registers, where that pays:
//
//   int state[96];                         ; promoted: 96 VGPRs
//   int histogram[64]; ++histogram[x];     ; not promoted: indexing costs more than scratch does
//
// 1. Set aside the arrays that cannot live in registers, or that an estimate says would be slower there.
// 2. Compile the kernel as it is, and set aside those that stock LLVM takes out of scratch by itself.
// 3. Compile it with the rest promoted. Give up the least useful one until there is no error and no new spill, and the
//    estimate still gains at the occupancy that came out.
#include "pipeline/plan/apply.h"
#include "pipeline/vgpr_arrays/budget.h"
#include "pipeline/vgpr_arrays/estimate.h"
#include "pipeline/vgpr_arrays/lifetime.h"
#include "pipeline/vgpr_arrays/passes.h"
#include "pipeline/vgpr_arrays/trial.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace regwave::vgpr {
namespace {

cl::opt<bool> promotes("vgpr-arrays-promote", cl::init(true),
                       cl::desc("Move unmarked arrays from scratch to VGPRs where that pays (default)"));

constexpr const char *RemarkSource = "regwave-vgpr-arrays";
constexpr unsigned MaxTrials = 3;
/// The estimate may grow by this much, so that a tie goes to the kernel without scratch.
constexpr double Tolerance = 1.01;

using Objects = SmallVector<const Object *>;

template <class Remark> void explain(const Object &object, StringRef verdict, const std::string &reason) {
  AllocaInst *alloca = object.variables.front().alloca;
  std::string name = alloca->getName().str();
  DebugLoc location;
  for (const Instruction *user : object.users)
    if (!location) location = user->getDebugLoc();
  for (const DbgVariableRecord *record :
       concat<DbgVariableRecord *const>(findDVRDeclares(alloca), at::getDVRAssignmentMarkers(alloca)))
    name = record->getVariable()->getName(), location = record->getDebugLoc();
  OptimizationRemarkEmitter(alloca->getFunction(), nullptr).emit([&] {
    return Remark(RemarkSource, verdict, location, alloca->getParent())
           << formatv("array {0}of {1} bytes ", name.empty() ? "" : "'" + name + "' ", object.dwords() * DwordBytes)
                  .str()
           << reason;
  });
}

void leave(const Object &object, const std::string &reason) {
  explain<OptimizationRemarkMissed>(object, "NotPromoted", "is not promoted: " + reason);
}

std::vector<Object> findUnmarked(Function &function) {
  const std::vector<Object> marked = findObjects(function);
  SmallVector<AllocaInst *> unmarked;
  for (Instruction &instruction : instructions(function))
    if (isa<AllocaInst>(instruction) &&
        none_of(marked, [&](const Object &each) { return each.hasPointer(&instruction); }))
      unmarked.push_back(cast<AllocaInst>(&instruction));
  return gatherObjects(unmarked);
}

class Promoter {
public:
  Promoter(Function &function, ArrayRef<Object> objects, const TargetMachine &target, FunctionAnalysisManager &analyses)
      : function(function), target(target), analyses(analyses), all(make_pointer_range(objects)), chosen(all),
        budget(objectBudget(function, target)) {}

  bool run() {
    leaveWhere([&](const Object &object) { return obstacleTo(object); });
    if (chosen.empty()) return false;
    const auto before = tryCompiling(function, target, {});
    leaveWhere([&](const Object &object) -> std::string {
      if (!before) return "the kernel's use of registers is not known here";
      return before->inScratch.contains(object.variables.front().alloca) ? "" : "stock LLVM takes it out of scratch";
    });
    sortByUse();
    std::string objection;
    for (unsigned trials = 0; !chosen.empty(); leave(*chosen.pop_back_val(), objection)) {
      if (trials++ >= MaxTrials) continue;
      const auto after = tryCompiling(function, target, variablesOfChosen());
      objection = objectionTo(*before, after);
      if (objection.empty()) return commit(*before, *after), true;
    }
    return false;
  }

private:
  void leaveWhere(function_ref<std::string(const Object &)> findReason) {
    erase_if(chosen, [&](const Object *object) {
      const std::string reason = findReason(*object);
      if (!reason.empty()) leave(*object, reason);
      return !reason.empty();
    });
  }

  Estimate estimateWith(ArrayRef<const Object *> inRegisters) {
    const Objects inScratch(
        make_filter_range(all, [&](const Object *each) { return !is_contained(inRegisters, each); }));
    return estimate(function, inScratch, inRegisters, analyses);
  }

  double cyclesSavedBy(const Object &object) {
    return estimate(function, &object, {}, analyses).path - estimate(function, {}, &object, analyses).path;
  }

  std::string obstacleTo(const Object &object) {
    if (function.getCallingConv() != CallingConv::AMDGPU_KERNEL) return "it is in a function that was not inlined";
    if (!object.hasFixedSize()) return "it has no fixed size";
    if (object.dwords() > budget)
      return formatv("it needs {0} VGPRs, and objects may take {1}", object.dwords(), budget);
    if (object.findEscape()) return "its address escapes";
    if (any_of(object.users, std::mem_fn(&Instruction::isVolatile))) return "it is volatile";
    if (!all_of(Lifetime(object).calls(), std::mem_fn(&CallBase::isInlineAsm))) return "it is live across a call";
    return cyclesSavedBy(object) > 0 ? "" : "indexing registers would cost more than scratch does";
  }

  /// The most cycles saved for each register come first.
  void sortByUse() {
    SmallVector<std::pair<double, size_t>> ranks;
    for (auto [position, object] : enumerate(chosen))
      ranks.emplace_back(-cyclesSavedBy(*object) / object->dwords(), position);
    sort(ranks);
    chosen = Objects(map_range(make_second_range(ranks), [&](size_t position) { return chosen[position]; }));
  }

  SmallVector<AllocaInst *> variablesOfChosen() const {
    SmallVector<AllocaInst *> variables;
    for (const Object *object : chosen)
      append_range(variables, map_range(object->variables, std::mem_fn(&Variable::alloca)));
    return variables;
  }

  std::string objectionTo(const Trial &before, const std::optional<Trial> &after) {
    if (!after) return "there are no registers for it beside the kernel's other objects";
    // At the very limit, a difference between the trial and the real run could tip it over.
    if (after->vgprSpills > 0 || after->sgprSpills > before.sgprSpills || after->vgprs >= budget + WorkingRegisters)
      return "the kernel would be out of registers";
    if (estimateWith(chosen).cyclesPerWave(after->occupancy) <=
        Tolerance * estimateWith({}).cyclesPerWave(before.occupancy))
      return "";
    if (after->occupancy >= before.occupancy) return "indexing registers would cost more than scratch does";
    return formatv("occupancy would fall from {0} to {1}, which costs more than scratch does", before.occupancy,
                   after->occupancy);
  }

  void commit(const Trial &before, const Trial &after) const {
    for (AllocaInst *variable : variablesOfChosen()) promote(*variable);
    for (const Object *object : chosen)
      explain<OptimizationRemark>(
          *object, "Promoted",
          formatv("is promoted to VGPRs; occupancy goes from {0} to {1}", before.occupancy, after.occupancy));
  }

  Function &function;
  const TargetMachine &target;
  FunctionAnalysisManager &analyses;
  const Objects all;
  Objects chosen;
  const unsigned budget;
};

} // namespace

bool promoteArrays(Function &function, const TargetMachine &target, FunctionAnalysisManager &analyses) {
  if (!promotes || !planAllows(function, ArraysFeature) || target.getOptLevel() == CodeGenOptLevel::None ||
      function.hasOptNone() || isTrial(*function.getParent()))
    return false;
  const std::vector<Object> objects = findUnmarked(function);
  return !objects.empty() && Promoter(function, objects, target, analyses).run();
}

} // namespace regwave::vgpr
