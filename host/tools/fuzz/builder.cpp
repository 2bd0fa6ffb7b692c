#include "host/tools/fuzz/builder.h"

#include "host/tools/fuzz/expression.h"
#include "host/tools/fuzz/statements.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <bit>

namespace regwave::fuzz {
namespace {

std::string literalOf(const Format &format, u128 bits) {
  // IR writes every float as the double of the same value.
  if (format.isFloat) return "0x" + llvm::utohexstr(bitsOfReal(realOf(bits, format.bits), 64), false, 16);
  const i128 number = signExtended(bits, format.bits);
  if (number == static_cast<int64_t>(number)) return std::to_string(static_cast<int64_t>(number));
  return "u0x" + llvm::utohexstr(bits >> 64) + llvm::utohexstr(bits, false, 16);
}

} // namespace

unsigned Program::addSlots(unsigned count) {
  slots.resize(slots.size() + count);
  return slots.size() - count;
}

Value Program::constant(u32 number) {
  const Value value{std::to_string(static_cast<int32_t>(number)), addSlots(1), 1, /*isUniform=*/true};
  slots.back().fill(number);
  return value;
}

Value Program::constant(const Format &format, const Samples &elements) {
  Value value{"", addSlots(format.width * format.dwords()), format.width, true, format.bits, format.isFloat};
  for (unsigned element = 0; element < format.width; ++element) {
    const u128 bits = elements[element % elements.size()] & lowBits(format.bits);
    for (unsigned dword = 0; dword < format.dwords(); ++dword)
      slots[value.slot + element * format.dwords() + dword].fill(bits >> 32 * dword);
    if (format.width > 1) value.name += (element ? ", " : "<") + format.element().name() + " ";
    value.name += literalOf(format, bits);
  }
  if (format.width > 1) value.name += ">";
  return value;
}

std::string Program::promise(const char *flag, std::shared_ptr<bool> holds) {
  promises.emplace_back(flag, std::move(holds));
  return "?" + std::to_string(promises.size() - 1) + "?";
}

void Program::settlePromises() {
  for (size_t start = 0; (start = definitions.find('?', start)) != std::string::npos;) {
    const size_t end = definitions.find('?', start + 1);
    const auto &[flag, holds] = promises[std::stoul(definitions.substr(start + 1, end - start - 1))];
    definitions.replace(start, end + 1 - start, *holds ? std::string(" ") + flag : "");
  }
}

std::string Program::symbol(const std::string &stem) { return "@" + name + "_" + stem + std::to_string(++symbols); }

Value Builder::newValue(unsigned width, bool isUniform) { return newValue(Format{.width = width}, isUniform); }

Value Builder::newValue(const Format &format, bool isUniform) {
  const unsigned slot = program.addSlots(format.width * format.dwords());
  return {"%v" + std::to_string(++names), slot, format.width, isUniform, format.bits, format.isFloat};
}

void Builder::emit(std::string_view lines, const Value &result, const Values &operands) {
  text += "  ";
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines.substr(i).starts_with("%."))
      text += result.name, ++i;
    else if (lines[i] == '$' && !operands.empty())
      text += operands.at(lines[++i] - '0').name;
    else if (lines[i] == '#')
      text += lines[++i] == '.' ? result.type() : operands.at(lines[i] - '0').typed();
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

Value Builder::compute(const Format &format, std::string_view lines, const Values &operands, ElementFunction meaning) {
  const Value result = newValue(format, std::ranges::all_of(operands, &Value::isUniform));
  emit(lines, result, operands);
  step([result, operands, meaning = std::move(meaning)](State &state) {
    state.write(result, [&](unsigned item, unsigned element) {
      auto read = [&](size_t i) { return i < operands.size() ? state.read(operands[i], item, element) : 0; };
      return meaning({read(0), read(1), read(2), operands[0].bits});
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
  return pickIf([&](const Value &value) { return value.format() == otherwise.format(); }, otherwise);
}

Value Builder::pickUniform() {
  return pickIf([](const Value &value) { return value.isUniform && value.format() == Format{}; },
                program.constant(program.random()));
}

// The operations take turns, so that the order of the values matters and the compiler cannot regroup them.
void Builder::fold(const Value &value) {
  if (!value.holdsDwords()) {
    for (const Value &part : dwordsOf(*this, value)) fold(part);
    return;
  }
  for (unsigned index = 0; index < value.width; ++index) {
    const Value part = value.width == 1 ? value : elementOf(*this, value, index);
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
