// Direct, indirect and tail calls, with arguments in registers and on the stack.
#include "host/tools/fuzz/statements.h"

#include <algorithm>
#include <memory>

namespace regwave::fuzz {
namespace {

constexpr unsigned MaxCallDepth = 2;

struct Callee {
  std::string name;
  Values parameters;
  Value result;
  Steps steps;

  void run(State &state, const Mask &callers, const Values &arguments, const Value &returned) const {
    const Mask outer = std::exchange(state.active, callers);
    state.copy(parameters, arguments);
    steps.run(state, callers);
    state.copy({returned}, {result});
    state.active = outer;
  }
};

std::string listOf(const Program &program, const Values &values) {
  std::string text = "(" + program.inputType + " %in";
  for (const Value &value : values) text += ", " + value.typed();
  return text + ")";
}

Value call(Builder &builder, const Values &arguments, bool isTail);

/// The first two arguments are the work-item's number and the hash.
std::shared_ptr<const Callee> define(Program &program, unsigned callDepth, const Values &arguments) {
  Builder builder(program, callDepth);
  Values parameters;
  for (const Value &argument : arguments) parameters.push_back(builder.newValue(argument.format()));
  builder.item = parameters[0], builder.hash = parameters[1];
  Values others(parameters.begin() + 2, parameters.end());

  const bool forwards = callDepth < MaxCallDepth && program.oneIn(2);
  if (forwards) builder.context.live = others;
  program.linesLeft += 10;
  builder.scope([&] {
    if (!forwards) builder.context.live = others;
    builder.writeStatements(2);
  });
  if (forwards) {
    for (size_t i = others.size(); i > 1; --i) std::swap(others[i - 1], others[program.below(i)]);
    others.insert(others.begin(), {builder.item, builder.hash});
    builder.hash = call(builder, others, /*isTail=*/!program.oneIn(3));
  }
  const std::string name = program.symbol("function");
  program.definitions += "define internal i32 " + name + listOf(program, parameters) + " noinline " +
                         program.attributes + " {\nentry:\n" + builder.allocas + builder.text + "  ret " +
                         builder.hash.typed() + "\n}\n\n";
  return std::make_shared<Callee>(Callee{name, parameters, builder.hash, std::move(builder.steps)});
}

Value call(Builder &builder, const Values &arguments, bool isTail) {
  Program &program = builder.program;
  const Value result = builder.newValue();
  const auto first = define(program, builder.callDepth + 1, arguments);
  const std::string calling = isTail ? "%. = tail call i32 " : "%. = call i32 ", list = listOf(program, arguments);
  if (isTail || !program.oneIn(5)) {
    builder.emit(calling + first->name + list, result);
    builder.step([=](State &state) { first->run(state, state.active, arguments, result); });
    return result;
  }
  const auto second = define(program, MaxCallDepth, arguments);
  const Value flag = test(builder, builder.pick());
  builder.emit("%.f = select " + flag.typed() + ", ptr " + first->name + ", ptr " + second->name + "\n" + calling +
                   "%.f" + list + " convergent",
               result);
  builder.step([=](State &state) {
    const Mask chosen = state.where(flag);
    first->run(state, chosen, arguments, result);
    second->run(state, state.active & ~chosen, arguments, result);
  });
  return result;
}

} // namespace

void writeCall(Builder &builder) {
  Program &program = builder.program;
  // A marked array may not be live across a call.
  if (builder.callDepth >= MaxCallDepth || builder.context.markedDwords > 0) return;
  Values arguments{builder.item, builder.hash};
  for (unsigned count = program.below(5); count--;) arguments.push_back(builder.pick());
  for (const Value &value : builder.context.live)
    if (!value.holdsDwords() && value.slots() <= 4 && program.oneIn(3)) arguments.push_back(value);
  // Two of the widest go past the 31 registers that hold arguments.
  if (const unsigned width = program.oneOf({1, 1, 1, 1, 2, 4, 4, 16}); width > 1)
    for (unsigned count = 1 + program.below(2); count--;) arguments.push_back(load(builder, builder.pick(), width));
  builder.hash = call(builder, arguments, /*isTail=*/false);
}

} // namespace regwave::fuzz
