// Decides which webs move to AGPRs. All start in VGPRs, and one moves if
//
// - AGPR form is forced,
// - it would be copied to AGPRs anyway, for inline asm or to outlive a call, or
// - the VGPRs overflow.
//
// What overflows in any order of instructions moves before scheduling, so that the scheduler is free to hide latency
// instead of saving registers. The rest waits until the order is known.
#include "pipeline/mfma/calls.h"
#include "pipeline/mfma/form.h"
#include "pipeline/mfma/passes.h"
#include "pipeline/mfma/pressure.h"
#include "pipeline/mfma/webs.h"

#include "pipeline/framework/machine_analyses.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace regwave::mfma {
namespace {

using Points = PressureMeter::Points;

/// No loop runs with fewer beside its accumulators: two factors and an address.
constexpr int WorkingVgprs = 8;
/// What an instruction needs to reach a pair of AGPRs through copies.
constexpr int DetourVgprs = 2;
constexpr int ArgumentVgprs = 32;

struct Candidate {
  Web web;
  Cost cost;
  Load load;
  bool isMoved = false;

  bool isAccumulator() const { return web.role == Role::Accumulator; }
  bool isFree() const { return cost.copiesInLoops <= 0; }
};

class Placement {
public:
  Placement(MachineFunction &function, MachineAnalyses &analyses, Points where)
      : function(function), analyses(analyses), intervals(analyses.liveIntervals()), meter(function, intervals, where),
        vgprLimit(capacityOf(function, Bank::Vgpr)), agprLimit(capacityOf(function, Bank::Agpr)),
        vgprs(meter.of(Bank::Vgpr)), takenAgprs(meter.of(Bank::Agpr) + meter.clobberedByCalls(Bank::Agpr)) {
    consider(findWebs(function, analyses.loops()));
  }

  bool hasChanged() const { return changed; }

  void forceVgprs() {
    const int needed = accumulators().max(), most = vgprLimit - WorkingVgprs;
    if (needed > most) refuse("VGPR", needed, most);
  }

  void forceAgprs() {
    const int needed = (accumulators() + meter.of(Bank::Agpr)).max();
    // Callers and callees count on the split as it is, so only a kernel that calls nothing may change it.
    const bool ownsSplit =
        function.getFunction().getCallingConv() == CallingConv::AMDGPU_KERNEL && intervals.getRegMaskSlots().empty();
    const int most = std::min<int>(ownsSplit ? vgprLimit + agprLimit - indispensableVgprs() : agprLimit,
                                   tupleClass(function, Bank::Agpr, 1).getNumRegs());
    if (needed > most) return refuse("AGPR", needed, most);
    if (needed > agprLimit) setAgprs(needed);
    // Arguments can fill a small half, and spilled SGPRs then have no VGPR to go to.
    if (const int least = std::max(needed, 2 * widestAccumulator());
        !ownsSplit && vgprLimit <= ArgumentVgprs && indispensableVgprs() >= vgprLimit && least < agprLimit)
      setAgprs(least);
    for (Candidate &candidate : candidates)
      if (candidate.isAccumulator()) move(candidate);
  }

  void avoidCopies() {
    auto outlives = [&](Register reg) { return outlivesCall(reg, function, intervals); };
    for (Candidate &candidate : candidates)
      if (candidate.cost.copies < 0)
        moveIfRoom(candidate, "inline asm wants an operand in AGPRs");
      else if (candidate.isAccumulator() && candidate.cost.copiesInHotLoop <= 0 &&
               any_of(candidate.web.registers, outlives))
        moveIfRoom(candidate, "an accumulator outlives a call");
  }

  /// Leaves the webs out of date, so it comes last.
  void protectRestFromCalls() {
    for (const Candidate &candidate : candidates)
      if (candidate.isAccumulator() && !candidate.isMoved)
        for (Register reg : candidate.web.registers) changed |= keepInStripes(reg, function, intervals);
  }

  /// Returns whether the VGPRs overflow. Accumulators that need no copy in any loop cost next to nothing in
  /// AGPRs, so then all of them go.
  bool moveFreeAccumulatorsOnOverflow() {
    if (vgprs.max() <= vgprLimit) return false;
    setReason(function.getFunction(),
              Twine(vgprs.max()) + " registers are live at once, for " + Twine(vgprLimit) + " VGPRs");
    for (Candidate &candidate : candidates)
      if (candidate.isAccumulator() && candidate.isFree() && fits(candidate, takenAgprs)) move(candidate);
    return true;
  }

  /// Bystanders compete, because one that a loop never touches is the cheapest relief of all. But moving them is left
  /// to the allocator, which can also split them or compute them again.
  void moveCheapestUntilVgprsSuffice() {
    consider(findBystanders(function, analyses));
    for (Candidate *candidate : chooseRelief(vgprLimit - DetourVgprs))
      if (candidate->web.role != Role::Bystander) move(*candidate);
  }

private:
  void consider(const std::vector<Web> &webs) {
    for (const Web &web : webs)
      candidates.push_back({web, costInAgprs(web, function, analyses), meter.of(web.registers)});
  }

  Pressure accumulators() const {
    Pressure sum(vgprs.size());
    for (const Candidate &candidate : candidates)
      if (candidate.isAccumulator()) candidate.load.addTo(sum);
    return sum;
  }

  int widestAccumulator() const {
    unsigned widest = 0;
    for (const Candidate &candidate : candidates)
      if (candidate.isAccumulator())
        for (Register reg : candidate.web.registers) widest = std::max(widest, widthOf(function, reg));
    return widest;
  }

  void setAgprs(int count) {
    function.getFunction().addFnAttr(SplitAttribute, std::to_string(count));
    function.getRegInfo().freezeReservedRegs();
  }

  /// Arguments, inline asm and arrays in registers name theirs, and those must stay within the budget.
  int indispensableVgprs() const {
    constexpr unsigned Granule = 4;
    const TargetRegisterClass &all = tupleClass(function, Bank::Vgpr, 1);
    unsigned end = vgprLimit;
    while (end > WorkingVgprs &&
           !function.getRegInfo().isPhysRegUsed(all.getRegister(end - 1), /*SkipRegMaskTest=*/true))
      --end;
    return alignTo(end, Granule);
  }

  void refuse(StringRef bank, int needed, int most) const {
    reportError(function.getFunction(),
                "is forced into " + bank + " form, but its accumulators take " + Twine(needed) +
                    " registers and at most " + Twine(most) + " " + bank +
                    "s can hold them; use a smaller tile or launch bound, or let regwave choose the form");
  }

  bool fits(const Candidate &candidate, const Pressure &usedAgprs) const {
    return !candidate.isMoved && candidate.load.peakWith(usedAgprs) <= agprLimit;
  }

  /// Takes the best bargain until the pressure is down to `target`, then gives back what later picks made needless.
  std::vector<Candidate *> chooseRelief(int target) {
    std::vector<Candidate *> chosen;
    Pressure excess = vgprs - target, usedAgprs = takenAgprs;
    while (Candidate *best = bestBargain(chosen, excess, usedAgprs)) {
      chosen.push_back(best);
      best->load.takeFrom(excess);
      best->load.addTo(usedAgprs);
    }
    sort(chosen, [](Candidate *a, Candidate *b) { return std::tie(a->cost.copies, a) > std::tie(b->cost.copies, b); });
    const int reached = std::max(0, excess.max());
    erase_if(chosen, [&](const Candidate *candidate) {
      const bool isNeedless = !candidate->isFree() && candidate->load.peakWith(excess) <= reached;
      if (isNeedless) candidate->load.addTo(excess);
      return isNeedless;
    });
    return chosen;
  }

  /// The web that takes the most off the excess for each copy that it adds.
  Candidate *bestBargain(ArrayRef<Candidate *> taken, const Pressure &excess, const Pressure &usedAgprs) {
    Candidate *best = nullptr;
    double bestPrice = 0;
    for (Candidate &candidate : candidates) {
      const int relief = candidate.load.shareOf(excess);
      if (relief == 0) continue;
      const double price = candidate.cost.copies / relief;
      if ((best && price >= bestPrice) || is_contained(taken, &candidate) || !fits(candidate, usedAgprs)) continue;
      best = &candidate;
      bestPrice = price;
    }
    return best;
  }

  void moveIfRoom(Candidate &candidate, StringRef reason) {
    if (!fits(candidate, takenAgprs)) return;
    setReason(function.getFunction(), reason);
    move(candidate);
  }

  void move(Candidate &candidate) {
    moveToAgprs(candidate.web, function, &intervals);
    candidate.load.takeFrom(vgprs);
    candidate.load.addTo(takenAgprs);
    changed = candidate.isMoved = true;
  }

  MachineFunction &function;
  MachineAnalyses &analyses;
  LiveIntervals &intervals;
  PressureMeter meter;
  int vgprLimit, agprLimit;
  Pressure vgprs, takenAgprs;
  std::vector<Candidate> candidates;
  bool changed = false;
};

} // namespace

bool placeUnoptimized(MachineFunction &function, MachineAnalyses &analyses) {
  if (function.getTarget().getOptLevel() != CodeGenOptLevel::None || plannedForm(function.getFunction()) != Form::Agpr)
    return false;
  for (const Web &web : findWebs(function, analyses.loops()))
    if (web.role == Role::Accumulator) moveToAgprs(web, function, nullptr);
  return true;
}

bool placeBeforeScheduling(MachineFunction &function, MachineAnalyses &analyses) {
  const std::optional<Form> form = plannedForm(function.getFunction());
  if (!form) return false;
  Placement placement(function, analyses, Points::Fixed);
  switch (*form) {
  case Form::Vgpr: placement.forceVgprs(); break;
  case Form::Agpr: placement.forceAgprs(); break;
  case Form::Auto: placement.avoidCopies(); placement.moveFreeAccumulatorsOnOverflow();
  }
  placement.protectRestFromCalls();
  return placement.hasChanged();
}

bool placeAfterScheduling(MachineFunction &function, MachineAnalyses &analyses) {
  if (plannedForm(function.getFunction()) != Form::Auto) return false;
  Placement placement(function, analyses, Points::Everywhere);
  if (placement.moveFreeAccumulatorsOnOverflow()) placement.moveCheapestUntilVgprsSuffice();
  return placement.hasChanged();
}

} // namespace regwave::mfma
