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
                 const LivePressure &pressure, const Effort &effort)
      : function(function), intervals(analyses.liveIntervals()), budget(budget), effort(effort),
        timeline(function, analyses), graph(function, intervals, timeline), before(graph, pressure, intervals),
        peak(pressure.peak()), cost(weightedCost(graph)), trials(function, intervals, budget),
        remarks(analyses.remarks(), graph) {}

  bool run(unsigned targetWaves) {
    const Plan deepest = planFor(targetWaves, 1);
    const unsigned waves = std::min(targetWaves, budget.wavesWith(peakOf(deepest)));
    const unsigned missed = spills(peakOf(deepest)) ? waves : std::min(waves + 1, targetWaves);
    remarks.stillHot(deepest, budget.registersFor(missed), missed);
    if (!mayGain(peakOf(deepest), waves)) return false;

    for (unsigned attempt = 1; attempt <= effort.attempts; ++attempt) {
      const Plan plan = attempt == 1 && waves == targetWaves ? deepest : planFor(waves, attempt);
      const Edits edits(graph, plan.recipes);
      if (edits.recipes.empty()) return false;
      if (isGain(edits, waves)) {
        rewrite(function, intervals, graph, edits);
        return true;
      }
      // More margin helps only if this plan stopped at its limit, and the step is still missing.
      if (!stock || stock->waves >= waves || !fits(peakOf(plan), plan.after.limit)) return false;
    }
    return false;
  }

private:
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

  /// Trials are slow, so they need a prospect: a step of occupancy, or a fair part of what would spill.
  bool mayGain(Pressure planned, unsigned waves) const {
    if (waves > budget.wavesWith(plus(peak, effort.nearMiss))) return true;
    return any_of(Banks, [&](Bank bank) {
      const int excess = peak[bank] + effort.nearMiss[bank] - budget.allocatable()[bank];
      return excess > 0 && 5 * (peak[bank] - planned[bank]) >= excess;
    });
  }

  /// Scheduling cannot change what is live between blocks, except that it sinks values with one user.
  unsigned mostWavesOfStock() const {
    Ledger sunk = before;
    for (const auto &[id, value] : enumerate(graph.values))
      if (!value.isMerged && !value.mergesAt && graph.steps[value.def].obstacle == Obstacle::None &&
          all_equal(map_range(value.reads, [&](ReadId read) { return graph.reads[read].at; })))
        sunk.setEnd(id, value.def + 1);
    Pressure least{};
    for (const Block &block : timeline.blocks()) least = higher(least, sunk.peak({block.first, block.first + 1}));
    return budget.wavesWith(least);
  }

  bool isGain(const Edits &edits, unsigned waves) {
    Trial trial =
        trials.schedule([&](MachineFunction &copy, LiveIntervals &live) { rewrite(copy, live, graph, edits); });
    // Allocation is slowest where it spills, so see first whether scheduling has left anything of the gain.
    if (const int left = trial.peak[Vector]; left > budget.allocatable()[Vector] && left >= stockTrial().peak[Vector])
      return false;
    const std::optional<Allocation> result = trials.allocate(trial);
    if (!result) return false;
    if (result->spillsVectors || result->waves <= mostWavesOfStock()) {
      if (!stock) stock = trials.allocate(stockTrial());
      if (!stock) return false;
      if (!improves(*result, *stock, waves)) {
        remarks.notWorthMoving(edits, *result, *stock);
        return false;
      }
    }
    remarks.moved(edits, *result);
    return true;
  }

  Trial &stockTrial() {
    if (!unedited) unedited = trials.schedule([](MachineFunction &, LiveIntervals &) {});
    return *unedited;
  }

  /// A few spills more or less are chance, and not worth the added instructions.
  static bool improves(const Allocation &result, const Allocation &stock, unsigned waves) {
    if (result.waves < stock.waves || result.scratchBytes > stock.scratchBytes) return false;
    return std::min(result.waves, waves) > stock.waves || 10 * result.scratchBytes < 9 * stock.scratchBytes ||
           4 * result.scalarSpills < 3 * stock.scalarSpills;
  }

  MachineFunction &function;
  LiveIntervals &intervals;
  const Budget &budget;
  const Effort &effort;
  const Timeline timeline;
  const ValueGraph graph;
  const Ledger before;
  const Pressure peak;
  const Cost cost;
  Trials trials;
  Remarks remarks;
  std::optional<Trial> unedited;
  std::optional<Allocation> stock;
};

} // namespace
} // namespace remat

bool rematerialiseAroundHotBlocks(MachineFunction &function, MachineAnalyses &analyses) {
  using namespace remat;
  const Options options = optionsFor(function.getFunction());
  if (function.getFunction().hasOptNone() || !function.getRegInfo().tracksLiveness()) return false;
  const std::optional<Budget> budget = Budget::of(function);
  if (!budget) return false;

  const unsigned wanted = options.targetWaves ? options.targetWaves : decidesItsOccupancy(function) ? ~0u : 0;
  const unsigned targetWaves = std::clamp(wanted, budget->minWaves(), budget->maxWaves());
  const Effort &effort = options.isAggressive ? Aggressive : Usual;
  const LivePressure pressure(function, analyses.liveIntervals());
  if (fits(plus(pressure.peak(), effort.nearMiss), budget->registersFor(targetWaves))) return false;
  return Timeline::canLayOut(function, analyses) &&
         Rematerialiser(function, analyses, *budget, pressure, effort).run(targetWaves);
}

} // namespace regwave
