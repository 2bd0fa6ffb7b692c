// Structured branches and loops, so that it is plain which work-items are together at each cross-lane operation.
#include "host/tools/fuzz/statements.h"

namespace regwave::fuzz {
namespace {

constexpr unsigned MaxDepth = 4, MaxLoopDepth = 2;

/// The values that go from one block to the phis of another. The hash is the last of them.
struct Edge {
  std::string from;
  Values values;
};

Edge leave(Builder &builder, Values values) {
  values.push_back(builder.hash);
  return {builder.block, std::move(values)};
}

Values valuesLike(Builder &builder, const Values &models) {
  Values values;
  for (const Value &model : models) values.push_back(builder.newValue(model.format(), model.isUniform));
  return values;
}

std::string phis(const Values &results, const std::vector<Edge> &edges) {
  std::string text;
  for (size_t i = 0; i < results.size(); ++i) {
    text += "  " + results[i].name + " = phi " + results[i].type();
    for (const Edge &edge : edges) text += " [ " + edge.values[i].name + ", %" + edge.from + " ],";
    text.back() = '\n';
  }
  return text;
}

/// Takes the hash off the end of the phis' results.
Values arrive(Builder &builder, Values results) {
  builder.hash = results.back();
  results.pop_back();
  return results;
}

bool mayChooseInvariant(Builder &builder) { return !builder.context.invariants.empty() && builder.program.oneIn(3); }

Value divergentCondition(Builder &builder) {
  Value held = builder.pickLike({.bits = 1});
  if (!held.name.empty() && builder.program.oneIn(2)) return held;
  return test(builder, builder.program.oneIn(3) ? builder.item : builder.pick());
}

Values someLiveValues(Builder &builder) {
  Values values;
  for (unsigned count = builder.program.below(4); count-- && !builder.context.live.empty();)
    values.push_back(builder.program.among(builder.context.live));
  return values;
}

/// Each is the same, another of its kind, or the sum of both.
Values variationsOf(Builder &builder, Values values) {
  for (Value &value : values) {
    const Value other = builder.pickLike(value);
    value = value.holdsDwords() && builder.program.oneIn(2) ? add(builder, value, other) : other;
  }
  return values;
}

/// `write` fills each arm.
void branch(Builder &builder, bool isInvariant, bool hasElse, const std::function<void()> &write) {
  const Value condition =
      isInvariant ? test(builder, builder.program.among(builder.context.invariants)) : divergentCondition(builder);
  const Values carried = someLiveValues(builder);
  const Edge bypass = leave(builder, carried);
  const std::string labels[] = {builder.newLabel(), builder.newLabel()}, end = hasElse ? builder.newLabel() : labels[1];
  builder.emit("br " + condition.typed() + ", label %" + labels[0] + ", label %" + labels[1]);

  const Values results = valuesLike(builder, bypass.values);
  std::vector<Edge> edges{bypass, bypass};
  std::array<Steps, 2> arms;
  for (unsigned arm = 0; arm < (hasElse ? 2 : 1); ++arm)
    arms[arm] = builder.record([&] {
      builder.startBlock(labels[arm]);
      builder.hash = bypass.values.back();
      Values values;
      builder.scope([&] {
        builder.context.isWhole &= isInvariant;
        write();
        values = variationsOf(builder, carried);
      });
      edges[arm] = leave(builder, values);
      builder.emit("br label %" + end);
    });
  for (unsigned arm = 0; arm < 2; ++arm)
    arms[arm].emplace_back([results, values = edges[arm].values](State &state) { state.copy(results, values); });

  builder.startBlock(end);
  builder.text += phis(results, edges);
  builder.step([condition, arms](State &state) {
    const Mask taken = state.where(condition);
    arms[0].run(state, taken);
    arms[1].run(state, state.active & ~taken);
  });
  for (const Value &value : arrive(builder, results)) builder.keep(value);
}

} // namespace

void writeBranch(Builder &builder) {
  if (builder.context.depth >= MaxDepth) return;
  const bool isInvariant = mayChooseInvariant(builder), hasElse = builder.program.oneIn(2);
  branch(builder, isInvariant, hasElse, [&] { builder.writeStatements(3); });
}

void writeGuardedUse(Builder &builder) {
  if (builder.context.depth >= MaxDepth) return;
  Program &program = builder.program;
  Values &live = builder.context.live;
  const size_t before = live.size();
  program.oneOf<Statement>({writeOneProduct, writeOneProduct, writeCrossLane, writeCrossLane, writeWholeWave,
                            writeIntegers, writeFloats})(builder);
  const Values results(live.begin() + before, live.end());
  live.resize(before);
  if (results.empty()) return;
  branch(builder, /*isInvariant=*/false, /*hasElse=*/false, [&] {
    for (const Value &result : results) builder.keep(result);
    if (program.oneIn(4)) builder.writeStatements(1);
  });
}

//   head:  phis; body; br broken, end, latch     (if it may break)
//   latch: more statements; br done, end, head
Values repeat(Builder &builder, const Loop &loop, const std::function<Values(const Value &, const Values &)> &body) {
  Values initial = loop.carried;
  initial.push_back(builder.program.constant(0));
  const Edge entry = leave(builder, initial);
  const std::string head = builder.newLabel(), end = builder.newLabel();
  builder.emit("br label %" + head);
  builder.startBlock(head);
  const size_t phiPosition = builder.text.size();
  const Values current = valuesLike(builder, entry.values);
  Values carried = arrive(builder, current), next;
  const Value counter = carried.back();
  carried.pop_back();

  auto enter = [&] {
    ++builder.context.loopDepth;
    builder.context.isWhole &= loop.isInvariant && !loop.mayBreak;
    if (builder.context.isWhole) builder.context.invariants.push_back(counter);
  };
  struct Part {
    Steps steps;
    Value exits;
    Edge edge;
  };
  std::vector<Part> parts;
  auto addPart = [&](const std::function<void()> &write, const std::function<Value()> &exits,
                     const std::string &onward) {
    Value condition;
    Steps steps = builder.record([&] {
      builder.scope([&] { enter(), write(); });
      condition = exits();
    });
    parts.push_back({std::move(steps), condition, leave(builder, next)});
    builder.emit("br " + condition.typed() + ", label %" + end + ", label %" + onward);
  };
  auto writeBody = [&] {
    next = body(counter, carried);
    next.push_back(add(builder, counter, builder.program.constant(1)));
  };
  auto isDone = [&] {
    Value done =
        builder.compute("%. = icmp uge i32 $0, $1", {counter, loop.last}, [](u32 a, u32 b, u32) { return a >= b; });
    done.bits = 1;
    return done;
  };
  if (loop.mayBreak) {
    const std::string latch = builder.newLabel();
    addPart(writeBody, [&] { return divergentCondition(builder); }, latch);
    builder.startBlock(latch);
    addPart([&] { builder.writeStatements(2); }, isDone, head);
  } else {
    addPart(writeBody, isDone, head);
  }
  builder.text.insert(phiPosition, phis(current, {entry, parts.back().edge}));

  const Values results = valuesLike(builder, entry.values);
  std::vector<Edge> exits;
  exits.reserve(parts.size());
  for (const Part &part : parts) exits.push_back(part.edge);
  builder.startBlock(end);
  builder.text += phis(results, exits);
  builder.step([entry, current, parts, results](State &state) {
    const Mask entered = state.active;
    for (state.copy(current, entry.values); state.active.any(); state.copy(current, parts.back().edge.values))
      for (const Part &part : parts) {
        part.steps.run(state, state.active);
        // A work-item that stays writes its results again.
        state.copy(results, part.edge.values);
        state.active &= ~state.where(part.exits);
      }
    state.active = entered;
  });
  Values last = arrive(builder, results);
  last.pop_back();
  return last;
}

Loop shortLoop(Builder &builder, bool isInvariant) {
  Program &program = builder.program;
  const Values &invariants = builder.context.invariants;
  if (isInvariant && invariants.empty()) return {program.constant(1 + program.below(3))};
  return {remainder(builder, isInvariant ? program.among(invariants) : builder.pick(), 4), isInvariant};
}

void writeLoop(Builder &builder) {
  if (builder.context.depth >= MaxDepth || builder.context.loopDepth >= MaxLoopDepth) return;
  Loop loop = shortLoop(builder, builder.program.oneIn(2));
  loop.mayBreak = builder.program.oneIn(3);
  loop.carried = someLiveValues(builder);
  const Values results = repeat(builder, loop, [&](const Value &counter, const Values &carried) {
    builder.keep(counter);
    for (const Value &value : carried) builder.keep(value);
    builder.writeStatements(3);
    return variationsOf(builder, carried);
  });
  for (const Value &value : results) builder.keep(value);
}

} // namespace regwave::fuzz
