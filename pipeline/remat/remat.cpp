// A kernel gets as many registers as its hottest block needs, and much of what that block holds is only passing
// through: an address or a constant that was computed early and is wanted late. Such values are computed again.
//
//   p = base + 4 * i;  hot loop;  *p = x;      ==>      hot loop;  p = base + 4 * i;  *p = x;
//
// 1. Measure the pressure. If it allows all the waves that LDS and the launch bounds do, stop.
// 2. Plan, on paper, for all of those waves. The pressure that remains shows which step is in reach; plan for that.
// 3. Try the plan on a copy of the function, through LLVM's scheduler and allocators.
// 4. If the copy has more waves or fewer spills than it would have had, and is worse in neither, edit the function.
#include "pipeline/remat/remat.h"

#include "pipeline/framework/machine_analyses.h"
#include "pipeline/plan/apply.h"
#include "pipeline/remat/options.h"
#include "pipeline/remat/remarks.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace regwave {
namespace remat {
namespace {

/// How hard the pass tries.
struct Effort {
  /// Allocation takes a few more registers than are ever live, so pressure this close to a limit is looked into.
  Pressure nearMiss;
  unsigned maxSteps, attempts;
  /// The share of the function's cycles that may be added to it.
  float growth;
  bool entersAnyLoop;
};
constexpr Effort Usual{.nearMiss = {0, 2}, .maxSteps = 16, .attempts = 2, .growth = 0.25};
constexpr Effort Aggressive{.nearMiss = {6, 12}, .maxSteps = 48, .attempts = 3, .growth = 2, .entersAnyLoop = true};

/// A plan aims this far under the limit, for the scheduler and for aligned tuples. Each new attempt adds as much.
constexpr Pressure Margin{6, 10};

Pressure plus(Pressure a, Pressure b) { return {a[Scalar] + b[Scalar], a[Vector] + b[Vector]}; }

Cost weightedCost(const ValueGraph &graph) {
  Cost total;
  for (const auto &[point, step] : enumerate(graph.steps)) {
    const float frequency = graph.timeline.blockAt(point).frequency;
    total.compute += frequency * step.cost.compute;
    total.memory += frequency * step.cost.memory;
  }
  return total;
}

/// The waves of a function that calls or is called depend on registers that are not known here.
bool decidesItsOccupancy(const MachineFunction &function) {
  return !isCallableCC(function.getFunction().getCallingConv()) && !function.getFrameInfo().hasCalls();
}

class Rematerialiser {
public:
  Rematerialiser(MachineFunction &function, MachineAnalyses &analyses, const Budget &budget,
                 const LivePressure &pressure, const Effort &effort, unsigned targetWaves)
      : function(function), intervals(analyses.liveIntervals()), budget(budget), effort(effort),
        targetWaves(targetWaves), timeline(function, analyses), graph(function, intervals, timeline),
        before(graph, pressure, intervals), peak(pressure.peak()), cost(weightedCost(graph)),
        trials(function, intervals, budget), remarks(analyses.remarks(), graph) {}

  bool run() {
    const Plan deepest = planFor(targetWaves, 1);
    const unsigned waves = std::min(targetWaves, budget.wavesWith(peakOf(deepest)));
    const unsigned missed = spills(peakOf(deepest)) ? waves : std::min(budget.stepAfter(waves), targetWaves);
    remarks.stillHot(deepest, budget.registersFor(missed), missed);
    if (!mayGain(peakOf(deepest), waves)) return false;

    wavesOfStockAtMost = wavesBetweenBlocks();
    if (waves <= wavesOfStockAtMost && !mayBeatStock(peakOf(deepest), waves)) return false;

    const std::optional<Gain> gain = bestGain(deepest, waves);
    if (!gain) return false;
    remarks.moved(gain->edits, gain->result);
    rewrite(function, intervals, graph, gain->edits);
    return true;
  }

private:
  struct Gain {
    Edits edits;
    Allocation result;
  };

  std::optional<Gain> bestGain(const Plan &deepest, unsigned waves) {
    std::optional<Gain> best;
    for (unsigned attempt = 1; attempt <= effort.attempts; ++attempt) {
      const Plan plan = attempt == 1 && waves == targetWaves ? deepest : planFor(waves, attempt);
      const Edits edits(graph, plan.recipes);
      if (edits.recipes.empty()) break;
      if (const auto result = best ? gainOver(best->result, edits) : gainOverStock(edits)) best = Gain{edits, *result};
      // More margin helps only if the step is still missing, and this plan has not taken all that there is to take.
      const unsigned reached = best ? best->result.waves : stock ? stock->waves : waves;
      const bool canGoDeeper = fits(peakOf(plan), plan.after.limit) || !fits(peakOf(plan), peakOf(deepest));
      if (reached >= waves || !canGoDeeper) break;
    }
    return best;
  }

  Pressure peakOf(const Plan &plan) const { return plan.after.peak({0, timeline.size()}); }
  bool spills(Pressure pressure) const { return !fits(pressure, budget.allocatable()); }

  Plan planFor(unsigned waves, int margins) const {
    Pressure limit = budget.registersFor(waves);
    for (Bank bank : Banks)
      if (margins > 1 || peak[bank] + effort.nearMiss[bank] > limit[bank]) limit[bank] -= margins * Margin[bank];
    const float allowance = effort.growth * std::max(cost.compute, cost.memory);
    // A memory-bound kernel has idle cycles to spend, until it is memory-bound no more.
    const float idle = std::clamp(cost.memory - cost.compute, 0.0F, effort.growth * cost.compute);
    return makePlan(graph, before,
                    {.limit = limit,
                     .spillsAbove = budget.allocatable(),
                     .allowance = allowance,
                     .loopAllowance = effort.entersAnyLoop ? allowance : idle,
                     .maxSteps = effort.maxSteps});
  }

  /// Whether a fair part of what is over the allocator's limit goes.
  bool easesSpills(Bank bank, int from, int to) const {
    const int excess = from + effort.nearMiss[bank] - budget.allocatable()[bank];
    return excess > 0 && 5 * (from - to) >= excess;
  }

  /// Trials are slow, so they need a prospect.
  bool mayGain(Pressure planned, unsigned waves) const {
    return waves > budget.wavesWith(plus(peak, effort.nearMiss)) ||
           any_of(Banks, [&](Bank bank) { return easesSpills(bank, peak[bank], planned[bank]); });
  }

  /// Scheduling cannot change what is live between blocks, except that it sinks values with one user.
  unsigned wavesBetweenBlocks() const {
    Ledger sunk = before;
    for (const auto &[id, value] : enumerate(graph.values))
      if (!value.isMerged && !value.mergesAt && graph.steps[value.def].obstacle == Obstacle::None &&
          all_equal(map_range(value.reads, [&](ReadId read) { return graph.reads[read].at; })))
        sunk.setEnd(id, value.def + 1);
    Pressure least{};
    for (const Block &block : timeline.blocks()) least = higher(least, sunk.peak({block.first, block.first + 1}));
    return budget.wavesWith(least);
  }

  /// The scheduler may have done on its own what the plan would do. Finding that out first saves the plan's trial.
  bool mayBeatStock(Pressure planned, unsigned waves) {
    if (spills(stockTrial().peak) || waves > budget.wavesWith(stockTrial().peak)) return true;
    if (!stockAllocation()) return false;
    Pressure hoped = stock->registers;
    for (Bank bank : Banks) hoped[bank] -= std::max(peak[bank] - planned[bank], 0);
    if (stock->spillsVectors || stock->scalarSpills || std::max(waves, budget.wavesWith(hoped)) > stock->waves)
      return true;
    remarks.alreadyAsGood(*stock);
    return false;
  }

  Trial scheduleWith(const Edits &edits) {
    return trials.schedule([&](MachineFunction &copy, LiveIntervals &live) { rewrite(copy, live, graph, edits); });
  }

  std::optional<Allocation> gainOver(const Allocation &earlier, const Edits &edits) {
    Trial trial = scheduleWith(edits);
    const std::optional<Allocation> result = trials.allocate(trial);
    return result && result->waves > earlier.waves && improves(*result, earlier) ? result : std::nullopt;
  }

  std::optional<Allocation> gainOverStock(const Edits &edits) {
    Trial trial = scheduleWith(edits);
    // Allocation is slowest where it spills, so see first whether scheduling has left enough of the gain.
    if (trial.peak[Vector] > budget.allocatable()[Vector] &&
        !easesSpills(Vector, stockTrial().peak[Vector], trial.peak[Vector])) {
      remarks.stillSpills(trial.peak[Vector], stockTrial().peak[Vector]);
      return std::nullopt;
    }
    const std::optional<Allocation> result = trials.allocate(trial);
    if (!result) return std::nullopt;
    if (result->spillsVectors ||
        (result->waves <= wavesOfStockAtMost && result->waves <= budget.wavesWith(stockTrial().peak))) {
      if (!stockAllocation()) return std::nullopt;
      if (!improves(*result, *stock)) {
        remarks.notWorthMoving(edits, *result, *stock);
        return std::nullopt;
      }
    }
    return result;
  }

  const std::optional<Allocation> &stockAllocation() {
    if (!std::exchange(isStockAllocated, true)) stock = trials.allocate(stockTrial());
    return stock;
  }

  Trial &stockTrial() {
    if (!unedited) unedited = trials.schedule([](MachineFunction &, LiveIntervals &) {});
    return *unedited;
  }

  /// A few spills more or less are chance, and not worth the added instructions.
  bool improves(const Allocation &result, const Allocation &unchanged) const {
    if (result.waves < unchanged.waves || result.scratchBytes > unchanged.scratchBytes) return false;
    return std::min(result.waves, targetWaves) > unchanged.waves ||
           10 * result.scratchBytes < 9 * unchanged.scratchBytes ||
           4 * result.scalarSpills < 3 * unchanged.scalarSpills;
  }

  MachineFunction &function;
  LiveIntervals &intervals;
  const Budget &budget;
  const Effort &effort;
  const unsigned targetWaves;
  const Timeline timeline;
  const ValueGraph graph;
  const Ledger before;
  const Pressure peak;
  const Cost cost;
  Trials trials;
  Remarks remarks;
  std::optional<Trial> unedited;
  std::optional<Allocation> stock;
  bool isStockAllocated = false;
  unsigned wavesOfStockAtMost = 0;
};

} // namespace
} // namespace remat

bool rematerialiseAroundHotBlocks(MachineFunction &function, MachineAnalyses &analyses) {
  using namespace remat;
  if (!planAllows(function.getFunction(), RematFeature)) return false;
  const Options options = optionsFor(function.getFunction());
  if (function.getFunction().hasOptNone() || !function.getRegInfo().tracksLiveness()) return false;
  const std::optional<Budget> budget = Budget::of(function);
  if (!budget) return false;

  const unsigned wanted = options.targetWaves ? options.targetWaves : decidesItsOccupancy(function) ? ~0u : 0;
  const unsigned targetWaves = budget->stepAtMost(std::clamp(wanted, budget->minWaves(), budget->maxWaves()));
  const Effort &effort = options.isAggressive ? Aggressive : Usual;
  const LivePressure pressure(function, analyses.liveIntervals());
  if (fits(plus(pressure.peak(), effort.nearMiss), budget->registersFor(targetWaves))) return false;
  return Timeline::canLayOut(function, analyses) &&
         Rematerialiser(function, analyses, *budget, pressure, effort, targetWaves).run();
}

} // namespace regwave
