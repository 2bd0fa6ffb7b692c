#include "pipeline/remat/recipe.h"

#include "llvm/CodeGen/MachineInstr.h"

using namespace llvm;

namespace regwave::remat {
namespace {

// Prices are in registers held across the hot points.
constexpr float Impossible = std::numeric_limits<float>::infinity();
/// An input that is held longer, but only where there is room. Dearer than one instruction, so constants are repeated.
constexpr float RoomyInputInCycles = 1.5F;

/// The two operands of a tie must stay one register. So must the base of an indexed move and the tuple that it indexes.
bool isBoundToAnotherOperand(const MachineOperand &use) {
  return use.isTied() || any_of(use.getParent()->all_uses(), [&](const MachineOperand &other) {
           return &other != &use && other.getReg() == use.getReg() && (other.isImplicit() || use.isImplicit());
         });
}

/// For each input, takes the cheaper of keeping it and computing it again.
class Search {
public:
  Search(Recipe &recipe, const RecipeContext &context)
      : recipe(recipe), context(context), graph(context.graph), timeline(graph.timeline),
        cyclePrice(1.0F / context.maxSteps), effortLeft(8 * context.maxSteps) {}

  Obstacle run() {
    for (ReadId user : recipe.users) {
      const Read &read = graph.reads[user];
      if (isBoundToAnotherOperand(*read.operand)) return Obstacle::InUse;
      if (timeline.leavesLoop(recipe.place, read.at)) return Obstacle::Lanes;
      bank = graph.values[read.values.front()].bank;
      if (recompute(read, graph.rules.seesInactiveLanes(*read.operand), Impossible) == Impossible)
        return obstacle == Obstacle::None ? Obstacle::Inputs : obstacle;
    }
    sort(recipe.steps);
    return Obstacle::None;
  }

private:
  float recompute(const Read &read, bool inactiveLanesShow, float bound) {
    float price = read.values.empty() ? Impossible : 0;
    for (ValueId id : read.values) {
      if (price >= bound) return Impossible;
      const Value &value = graph.values[id];
      price += value.isMerged ? refuse(Obstacle::Merged) : repeat(value.def, inactiveLanesShow, bound - price);
    }
    return price;
  }

  Obstacle obstacleTo(Point point, bool inactiveLanesShow) const {
    const Step &step = graph.steps[point];
    if (step.obstacle != Obstacle::None) return step.obstacle;
    if (!timeline.precedes(point, recipe.place)) return Obstacle::NoPlace;
    if (!step.dependsOnExec) return Obstacle::None;
    if (!timeline.keepsLanes(point, recipe.place)) return Obstacle::Lanes;
    return inactiveLanesShow && !timeline.runsSameLanes(point, recipe.place) ? Obstacle::Lanes : Obstacle::None;
  }

  float repeat(Point point, bool inactiveLanesShow, float bound) {
    if (const Obstacle found = obstacleTo(point, inactiveLanesShow); found != Obstacle::None) return refuse(found);
    const Step &step = graph.steps[point];
    // A scalar copy hands a mask on as it is, so the copy's user decides whether inactive lanes show.
    const bool handsOn = timeline.instructionAt(point)->isCopy() && !step.dependsOnExec;
    const bool isNew = !is_contained(recipe.steps, point);
    if (!isNew && !(handsOn && inactiveLanesShow)) return 0;
    if (recipe.steps.size() >= context.maxSteps || --effortLeft < 0) return refuse(Obstacle::Cost);
    if (isNew) recipe.steps.push_back(point);

    auto shows = [&](const MachineOperand &use) {
      return handsOn ? inactiveLanesShow : graph.rules.seesInactiveLanes(use);
    };
    float price = isNew ? step.cost.total() * cyclePrice : 0;
    ++depth;
    if (step.flagUse) price += repeat(step.flagSource, shows(*step.flagUse), bound - price);
    for (ReadId read : step.reads) {
      if (price >= bound) break;
      if (isNew)
        price += obtain(read, shows(*graph.reads[read].operand), bound - price);
      else if (is_contained(recipe.innerReads, read))
        price += recompute(graph.reads[read], /*inactiveLanesShow=*/true, bound - price);
    }
    --depth;
    return price < bound ? price : Impossible;
  }

  float obtain(ReadId id, bool inactiveLanesShow, float bound) {
    const Read &read = graph.reads[id];
    const float keeping = priceOfKeeping(read);
    if (keeping > 0) {
      const auto [steps, innerReads, inputs] =
          std::tuple(recipe.steps.size(), recipe.innerReads.size(), recipe.inputs.size());
      if (const float price = recompute(read, inactiveLanesShow, std::min(keeping, bound)); price < keeping) {
        recipe.innerReads.push_back(id);
        return price;
      }
      recipe.steps.truncate(steps);
      recipe.innerReads.truncate(innerReads);
      recipe.inputs.truncate(inputs);
    }
    for (ValueId value : read.values)
      if (!is_contained(recipe.inputs, value)) recipe.inputs.push_back(value);
    return keeping;
  }

  float priceOfKeeping(const Read &read) const {
    if (!read.isWhole || read.operand->isTied()) return Impossible;
    float price = 0;
    for (ValueId id : read.values) {
      const Value &value = graph.values[id];
      // The register may have been written since.
      if (!value.isLiveAt(recipe.place) && !(value.isOnlyWrite && timeline.precedes(value.def, recipe.place)))
        return Impossible;
      const Point end = std::min(timeline.reach(value.def, recipe.place), value.isOnlyWrite ? Nowhere : value.end());
      if (end <= context.ledger.endOf(id) || is_contained(recipe.inputs, id)) continue;
      if (!context.ledger.burdenOfKeeping(id, end))
        price += RoomyInputInCycles * cyclePrice;
      else if (value.bank == Vector && bank == Scalar)
        return Impossible;
      else
        price += 1 / context.sharers[id];
    }
    return price;
  }

  /// Only what stops the users' own values is worth telling.
  float refuse(Obstacle found) {
    if (depth == 0) obstacle = found;
    return Impossible;
  }

  Recipe &recipe;
  const RecipeContext &context;
  const ValueGraph &graph;
  const Timeline &timeline;
  const float cyclePrice;
  int effortLeft, depth = 0;
  Bank bank = Scalar;
  Obstacle obstacle = Obstacle::None;
};

} // namespace

Obstacle completeRecipe(Recipe &recipe, const RecipeContext &context) { return Search(recipe, context).run(); }

} // namespace regwave::remat
