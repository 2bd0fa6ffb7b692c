#include "host/fuzz/builder.h"

#include "host/fuzz/statements.h"

#include <algorithm>
#include <bit>

namespace regwave::fuzz {

unsigned Program::addSlots(unsigned count) {
  slots.resize(slots.size() + count);
  return slots.size() - count;
}

Value Program::constant(u32 number) {
  const Value value{std::to_string(static_cast<int32_t>(number)), addSlots(1), 1, /*isUniform=*/true};
  slots.back().fill(number);
  return value;
}

std::string Program::symbol(const std::string &stem) { return "@" + name + "_" + stem + std::to_string(++symbols); }

Value Builder::newValue(unsigned width, bool isUniform) {
  return {"%v" + std::to_string(++names), program.addSlots(width), width, isUniform};
}

void Builder::emit(std::string_view lines, const Value &result, const Values &operands) {
  text += "  ";
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines.substr(i).starts_with("%."))
      text += result.name, ++i;
    else if (lines[i] == '$' && !operands.empty())
      text += operands.at(lines[++i] - '0').name;
    else
      text += lines[i] == '\n' ? std::string_view("\n  ") : lines.substr(i, 1);
  }
  text += '\n';
  program.linesLeft -= 1 + std::ranges::count(lines, '\n');
}

Value Builder::compute(std::string_view lines, const Values &operands, LaneFunction meaning) {
  const Value result = newValue(operands[0].width, std::ranges::all_of(operands, &Value::isUniform));
  emit(lines, result, operands);
  Values three = operands;
  three.resize(3, operands[0]);
  step([result, three, meaning = std::move(meaning)](State &state) {
    state.assign(result, [&](unsigned item, unsigned element) {
      return meaning(state(three[0], element)[item], state(three[1], element)[item], state(three[2], element)[item]);
    });
  });
  return result;
}

void Builder::startBlock(const std::string &label) {
  text += label + ":\n";
  block = label;
}

Steps Builder::record(const std::function<void()> &write) {
  Steps outer = std::exchange(steps, {});
  write();
  return std::exchange(steps, std::move(outer));
}

Value Builder::pickIf(const std::function<bool(const Value &)> &fits, const Value &otherwise) {
  Values fitting;
  for (const Values *values : {&context.live, &context.invariants})
    std::ranges::copy_if(*values, std::back_inserter(fitting), fits);
  return fitting.empty() ? otherwise : program.among(fitting);
}

Value Builder::pick() { return program.oneIn(4) ? program.oneOf({hash, hash, item}) : pickLike(hash); }

Value Builder::pickLike(const Value &otherwise) {
  return pickIf([&](const Value &value) { return value.width == otherwise.width && value.isFlag == otherwise.isFlag; },
                otherwise);
}

Value Builder::pickUniform() {
  return pickIf([](const Value &value) { return value.isUniform && value.width == 1 && !value.isFlag; },
                program.constant(program.random()));
}

// The operations take turns, so that the order of the values matters and the compiler cannot regroup them.
void Builder::fold(const Value &value) {
  for (unsigned index = 0; index < value.width; ++index) {
    Value part = value.width == 1 ? value : elementOf(*this, value, index);
    if (value.isFlag) part = compute("%. = zext i1 $0 to i32", {value}, [](u32 a, u32, u32) { return a; });
    if (++folds % 4 == 0)
      hash = compute("%. = call i32 @llvm.fshl.i32(i32 $0, i32 $0, i32 7)", {hash},
                     [](u32 a, u32, u32) { return std::rotl(a, 7); });
    hash = folds % 2 ? compute("%. = add i32 $0, $1", {hash, part}, [](u32 a, u32 b, u32) { return a + b; })
                     : compute("%. = xor i32 $0, $1", {hash, part}, [](u32 a, u32 b, u32) { return a ^ b; });
  }
}

void Builder::writeStatements(unsigned most) {
  for (unsigned count = 1 + program.below(most); count-- && program.linesLeft > 0;)
    program.among(program.statements)(*this);
}

void Builder::scope(const std::function<void()> &write) {
  const Context outer = context;
  ++context.depth;
  write();
  for (size_t i = context.live.size(); i > outer.live.size(); --i) fold(context.live[i - 1]);
  context = outer;
}

} // namespace regwave::fuzz
