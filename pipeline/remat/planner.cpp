#include "pipeline/remat/planner.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/MachineLoopInfo.h"

#include <queue>

using namespace llvm;

namespace regwave::remat {
namespace {

/// A value is carried across this many hot points rather than computed twice. The scheduler would undo finer work.
constexpr int ShortHop = 6;
/// What the reload of one spilled register costs: a lane of a VGPR, or scratch memory.
constexpr std::array ReloadCycles{2.0F, 16.0F};
constexpr float Rounding = 0.01F;

/// Values that are read together, such as the halves of an address, and so can only move together.
struct Candidate {
  SmallVector<ValueId, 2> values;
  SmallVector<ReadId, 2> reads; ///< In order.
};

/// What could be done about one candidate, as things stand.
struct Move {
  SmallVector<Recipe, 1> recipes;
  SmallVector<Point> retired; ///< The instructions that would be left without a user.
  float relief = 0;           ///< Registers saved, summed over the hot points.
  float cycles = 0;           ///< Added, and weighted by frequency.
  float charged = 0;          ///< Those of them that save no reload.
  float chargedInLoops = 0;
  Obstacle obstacle = Obstacle::InUse;

  bool isPossible() const { return obstacle == Obstacle::None; }
  float rank() const { return relief / (std::max(cycles, 0.0F) + 0.1F); }
};

class Planner {
public:
  Planner(const ValueGraph &graph, const Ledger &before, const Goal &goal)
      : graph(graph), timeline(graph.timeline), before(before), goal(goal), plan{.after = before}, ledger(plan.after),
        allowance(goal.allowance), loopAllowance(goal.loopAllowance), isRedirected(graph.reads.size()),
        isRetired(timeline.size()), keptUntil(graph.values.size()) {
    ledger.limit = goal.limit;
    plan.obstacles.assign(graph.values.size(), Obstacle::InUse);
  }

  /// Each move changes the worth of the others, so a candidate is ranked again when its turn comes.
  Plan run() && {
    const std::vector<Candidate> candidates = findCandidates();
    std::priority_queue<std::pair<float, int>> queue;
    // Of equals, the earliest goes first. It may be the input of a later one, which would then hold it in place.
    for (const auto &[index, candidate] : enumerate(candidates))
      if (const Move move = consider(candidate); move.isPossible()) queue.emplace(move.rank(), -index);
    while (!queue.empty()) {
      const int index = -queue.top().second;
      queue.pop();
      Move move = consider(candidates[index]);
      if (!move.isPossible()) continue;
      if (!queue.empty() && move.rank() < 0.75F * queue.top().first)
        queue.emplace(move.rank(), -index);
      else
        commit(candidates[index], move);
    }
    return std::move(plan);
  }

private:
  std::vector<Candidate> findCandidates() {
    BitVector isCarried(graph.values.size());
    for (const auto &[id, value] : enumerate(graph.values))
      isCarried[id] = value.end() > value.def + ShortHop && ledger.reliefOfEnding(id, value.def) > 0;
    countSharers(isCarried);

    IntEqClasses together(graph.values.size());
    for (const Read &read : graph.reads)
      for (ValueId value : read.values) together.join(read.values.front(), value);
    together.compress();
    std::vector<Candidate> candidates;
    std::vector<int> indexOf(together.getNumClasses(), -1);
    for (ValueId id : isCarried.set_bits()) {
      const Value &value = graph.values[id];
      plan.obstacles[id] = value.isMerged ? Obstacle::Merged : graph.steps[value.def].obstacle;
      if (plan.obstacles[id] != Obstacle::None || indexOf[together[id]] >= 0) continue;
      indexOf[together[id]] = candidates.size();
      candidates.emplace_back();
    }
    for (ValueId id = 0; id < graph.values.size(); ++id)
      if (const int index = indexOf[together[id]]; index >= 0) candidates[index].values.push_back(id);
    for (const Step &step : graph.steps)
      for (ReadId id : step.reads)
        if (const Read &read = graph.reads[id]; !read.values.empty() && indexOf[together[read.values[0]]] >= 0)
          candidates[indexOf[together[read.values[0]]]].reads.push_back(id);
    sort(candidates, [&](const Candidate &a, const Candidate &b) {
      return std::pair(graph.values[a.values[0]].def, a.values[0]) <
             std::pair(graph.values[b.values[0]].def, b.values[0]);
    });
    return candidates;
  }

  /// One input often stands behind many carried values. None of them could pay for it alone.
  void countSharers(const BitVector &isCarried) {
    sharers.assign(graph.values.size(), 0);
    for (const Step &step : reverse(graph.steps)) {
      if (step.obstacle != Obstacle::None) continue;
      if (none_of(step.writes, [&](ValueId value) { return isCarried[value] || sharers[value] > 0; })) continue;
      for (ReadId read : step.reads)
        for (ValueId value : graph.reads[read].values) ++sharers[value];
    }
    for (float &count : sharers) count = std::max(count, 1.0F);
  }

  bool isPending(ReadId read) const { return !isRedirected[read] && !isRetired[graph.reads[read].at]; }
  Bank bankOf(const Read &read) const { return graph.values[read.values.front()].bank; }

  Point lastDef(const Read &read) const {
    Point def = 0;
    for (ValueId value : read.values) def = std::max(def, graph.values[value].def);
    return def;
  }

  /// Where the value's life ends if only the reads that `stays` accepts are left to it.
  Point endWith(ValueId id, function_ref<bool(ReadId)> stays) const {
    const Value &value = graph.values[id];
    Point end = std::max(value.def + 1, value.mergesAt);
    for (ReadId read : value.reads)
      if (isPending(read) && stays(read)) end = std::max(end, timeline.reach(value.def, graph.reads[read].at));
    return std::max(std::min(end, value.end()), keptUntil[id]);
  }

  /// The last point up to `point`, in its block, where code neither clobbers a flag nor comes before EXEC is restored.
  std::optional<Point> placeBy(Point point) const {
    const Block &block = timeline.blockAt(point);
    for (Point after = std::min(point, block.lastPlace) + 1; after > block.firstPlace; --after)
      if (!graph.steps[after - 1].flagsAreLive) return after - 1;
    return std::nullopt;
  }

  /// Just before the user, but outside any loop that has room for the value.
  std::optional<Point> placeFor(const Read &read) const {
    Point point = read.at;
    for (const MachineLoop *loop = timeline.blockAt(read.at).loop;
         loop && !loop->contains(timeline.blockAt(lastDef(read)).loop); loop = loop->getParentLoop()) {
      if (ledger.hotPoints(bankOf(read), timeline.spanOf(*loop))) break;
      point = timeline.lastPointBefore(*loop);
    }
    return placeBy(point);
  }

  bool isShortHop(const Read &read, Point from, Point after) const {
    return ledger.hotPoints(bankOf(read), {after, timeline.reach(from, read.at)}) <= ShortHop;
  }

  /// Adds the user to the recipe if there is a place for both with nothing hot on the way.
  bool share(Recipe &recipe, ReadId user) const {
    const Read &read = graph.reads[user];
    Point common = timeline.lastCommonPoint(recipe.place, read.at);
    while (timeline.leavesLoop(common, read.at)) common = timeline.lastPointBefore(*timeline.blockAt(common).loop);
    const std::optional<Point> place = placeBy(common);
    if (!place || *place <= lastDef(read) || *place <= lastDef(graph.reads[recipe.users.front()])) return false;
    const Point previous = graph.reads[recipe.users.back()].at;
    if (!isShortHop(read, *place, *place == recipe.place ? previous : *place)) return false;
    recipe.place = *place;
    recipe.users.push_back(user);
    return true;
  }

  /// Users ahead of the hot points keep the original. The others get recipes, which so far lack their steps.
  SmallVector<Recipe, 1> groupUsers(const Candidate &candidate, Obstacle &obstacle) const {
    SmallVector<Recipe, 1> recipes;
    Point lastStaying = 0;
    for (ReadId id : candidate.reads) {
      if (!isPending(id)) continue;
      const Read &read = graph.reads[id];
      const Point def = lastDef(read);
      const bool isOldest = all_of(read.values, [&](ValueId value) { return graph.values[value].def == def; });
      if (recipes.empty() && isOldest && isShortHop(read, def, std::max(def, lastStaying))) {
        lastStaying = read.at;
      } else if (recipes.empty() || !share(recipes.back(), id)) {
        if (const std::optional<Point> place = placeFor(read))
          recipes.push_back({.place = *place, .users = {id}});
        else
          obstacle = Obstacle::NoPlace;
      }
    }
    return recipes;
  }

  /// For each value of the candidate, where its life would end after the move.
  SmallDenseMap<ValueId, Point, 4> endsAfter(const Candidate &candidate, const Move &move) const {
    SmallDenseSet<ReadId, 8> moved;
    for (const Recipe &recipe : move.recipes) moved.insert_range(recipe.users);
    SmallDenseMap<ValueId, Point, 4> ends;
    for (ValueId value : candidate.values) ends[value] = endWith(value, [&](ReadId id) { return !moved.contains(id); });
    return ends;
  }

  /// A recipe is idle where the original is live anyway, for a later user that cannot do without it.
  void dropIdleRecipes(const Candidate &candidate, Move &move) const {
    const auto ends = endsAfter(candidate, move);
    erase_if(move.recipes, [&](const Recipe &recipe) {
      return all_of(graph.reads[recipe.users.back()].values,
                    [&](ValueId value) { return ends.at(value) > recipe.place; });
    });
  }

  void findRetired(Move &move) const {
    SmallDenseSet<ReadId, 8> moved;
    SmallVector<Point> steps;
    for (const Recipe &recipe : move.recipes) {
      moved.insert_range(recipe.users);
      append_range(steps, recipe.steps);
    }
    sort(steps, std::greater());
    steps.erase(unique(steps), steps.end());
    auto isUnused = [&](ValueId id) {
      const Value &value = graph.values[id];
      return !value.mergesAt && !keptUntil[id] && all_of(value.reads, [&](ReadId read) {
        return !isPending(read) || moved.contains(read) || is_contained(move.retired, graph.reads[read].at);
      });
    };
    for (Point point : steps)
      if (!isRetired[point] && all_of(graph.steps[point].writes, isUnused)) move.retired.push_back(point);
  }

  /// Whether the loop around the block, or else the function, needs more registers than there are.
  bool spillsAround(const Block &block, Bank bank) const {
    const auto [entry, isNew] = loopPeaks.try_emplace(block.loop);
    if (isNew) entry->second = before.peak(block.loop ? timeline.spanOf(*block.loop) : Span{0, timeline.size()});
    return entry->second[bank] > goal.spillsAbove[bank];
  }

  void countCycles(Move &move, Bank bank) const {
    auto count = [&](const Block &block, float cycles, float free) {
      const float charged = block.frequency * (cycles - free);
      move.cycles += block.frequency * cycles;
      move.charged += charged;
      if (block.loop) move.chargedInLoops += charged;
    };
    for (const Recipe &recipe : move.recipes) {
      const Block &block = timeline.blockAt(recipe.place);
      float cycles = 0, reloads = 0;
      for (Point step : recipe.steps) cycles += graph.steps[step].cost.total();
      if (spillsAround(block, bank)) forEachResult(recipe, [&](Span) { reloads += ReloadCycles[bank]; });
      count(block, cycles, std::min(cycles, reloads));
    }
    for (Point step : move.retired) count(timeline.blockAt(step), -graph.steps[step].cost.total(), 0);
  }

  /// Visits the life of each value that the recipe hands to its users.
  void forEachResult(const Recipe &recipe, function_ref<void(Span)> visit) const {
    SmallDenseMap<ValueId, Point, 4> ends;
    for (ReadId user : recipe.users)
      for (ValueId value : graph.reads[user].values)
        ends[value] = std::max(ends[value], timeline.reach(recipe.place, graph.reads[user].at));
    for (const auto &[value, end] : ends) visit({recipe.place, end});
  }

  Point endAsInput(ValueId id, const Recipe &recipe) const {
    const Value &value = graph.values[id];
    return std::min(timeline.reach(value.def, recipe.place), value.isOnlyWrite ? Nowhere : value.end());
  }

  float burdenOfInputs(const Move &move) const {
    SmallMapVector<ValueId, Point, 8> ends;
    for (const Recipe &recipe : move.recipes)
      for (ValueId input : recipe.inputs) ends[input] = std::max(ends[input], endAsInput(input, recipe));
    float burden = 0;
    for (const auto &[input, end] : ends) burden += ledger.burdenOfKeeping(input, end) / sharers[input];
    return burden;
  }

  Move evaluate(const Candidate &candidate) const {
    Move move;
    move.recipes = groupUsers(candidate, move.obstacle);
    dropIdleRecipes(candidate, move);
    const RecipeContext context{graph, ledger, sharers, goal.maxSteps};
    for (Recipe &recipe : move.recipes)
      if (const Obstacle obstacle = completeRecipe(recipe, context); obstacle != Obstacle::None) {
        move.obstacle = obstacle;
        recipe.steps.clear();
      }
    erase_if(move.recipes, [](const Recipe &recipe) { return recipe.steps.empty(); });
    dropIdleRecipes(candidate, move);

    const Bank bank = graph.values[candidate.values.front()].bank;
    int freed = 0;
    for (const auto &[value, end] : endsAfter(candidate, move)) freed += ledger.reliefOfEnding(value, end);
    for (const Recipe &recipe : move.recipes)
      forEachResult(recipe, [&](Span span) { freed -= ledger.hotPoints(bank, span); });
    if (move.recipes.empty() || freed <= 0) return move;

    move.relief = freed - burdenOfInputs(move);
    findRetired(move);
    countCycles(move, bank);
    if (move.relief < freed / 4.0F)
      move.obstacle = Obstacle::Inputs;
    else if (move.chargedInLoops > loopAllowance + Rounding)
      move.obstacle = goal.loopAllowance > 0 ? Obstacle::Cost : Obstacle::Loop;
    else if (move.charged > allowance + Rounding)
      move.obstacle = Obstacle::Cost;
    else
      move.obstacle = Obstacle::None;
    return move;
  }

  Move consider(const Candidate &candidate) {
    Move move = evaluate(candidate);
    for (ValueId value : candidate.values)
      if (!graph.values[value].isMerged && graph.steps[graph.values[value].def].obstacle == Obstacle::None)
        plan.obstacles[value] = move.isPossible() ? Obstacle::InUse : move.obstacle;
    return move;
  }

  void commit(const Candidate &candidate, Move &move) {
    const Bank bank = graph.values[candidate.values.front()].bank;
    SmallVector<ValueId, 2> changed = candidate.values;
    for (Recipe &recipe : move.recipes) {
      for (ReadId user : recipe.users) isRedirected.set(user);
      for (ValueId input : recipe.inputs) keptUntil[input] = std::max(keptUntil[input], endAsInput(input, recipe));
      append_range(changed, recipe.inputs);
      forEachResult(recipe, [&](Span span) { ledger.add(bank, span, 1); });
      plan.recipes.push_back(std::move(recipe));
    }
    for (Point point : move.retired) {
      isRetired.set(point);
      for (ReadId read : graph.steps[point].reads) append_range(changed, graph.reads[read].values);
    }
    for (ValueId value : changed) ledger.setEnd(value, endWith(value, [](ReadId) { return true; }));
    allowance -= std::max(move.charged, 0.0F);
    loopAllowance -= std::max(move.chargedInLoops, 0.0F);
  }

  const ValueGraph &graph;
  const Timeline &timeline;
  const Ledger &before;
  const Goal &goal;
  Plan plan;
  Ledger &ledger;
  float allowance, loopAllowance;
  BitVector isRedirected, isRetired;
  std::vector<Point> keptUntil; ///< For each value, how long recipes need it.
  std::vector<float> sharers;
  mutable DenseMap<const MachineLoop *, Pressure> loopPeaks;
};

} // namespace

Plan makePlan(const ValueGraph &graph, const Ledger &before, const Goal &goal) {
  return Planner(graph, before, goal).run();
}

} // namespace regwave::remat
