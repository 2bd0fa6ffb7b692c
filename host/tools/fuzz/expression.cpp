#include "host/tools/fuzz/expression.h"

#include "host/tools/fuzz/statements.h"

#include <algorithm>
#include <bit>

namespace regwave::fuzz {
namespace {

using std::to_string;

constexpr unsigned UniformRows = 8;

u128 randomBits(Program &program) {
  const u128 high = program.random();
  return high << 64 | program.random();
}

} // namespace

Samples Expression::draw(const Format &format, bool mayShare, const std::function<u128(size_t)> &sample) {
  Samples samples(format.width * (mayShare && program.oneIn(6) ? 1 : rows));
  for (size_t i = 0; i < samples.size(); ++i) samples[i] = sample(i);
  return samples;
}

Value Expression::load(const Format &format, const Samples &samples) {
  const unsigned bytes = format.bits / 8, rowBytes = bytes * format.width;
  const std::string &pointer = program.inputType;
  const std::string start = to_string(InputDwords * sizeof(u32) + program.tables.size());
  for (const u128 &sample : samples) program.tables.append(reinterpret_cast<const char *>(&sample), bytes);
  program.tables.resize((program.tables.size() + 15) / 16 * 16);

  const Value index = samples.size() == format.width ? program.constant(0) : row;
  const Value result = builder.newValue(format, index.isUniform);
  builder.emit("%.p = getelementptr inbounds [" + to_string(rowBytes) + " x i8], " + pointer + " %in, #0, i32 " +
                   start + "\n%. = load #., " + pointer + " %.p, align " +
                   to_string(std::min(rowBytes & -rowBytes, 16u)),
               result, {index});
  builder.step([=](State &state) {
    state.write(result,
                [&](unsigned item, unsigned element) { return samples[state(index)[item] * result.width + element]; });
  });
  return result;
}

u128 Expression::drawInteger(const Range &range) {
  const u128 nudge = program.oneOf({0, 0, 0, 1, -1, -1, 2, -2});
  switch (program.below(10)) {
  case 0: return range.wrap(nudge);
  case 1: return range.wrap(range.most() - program.oneOf({0, 0, 1, 2}));
  case 2: return range.wrap(range.least() + program.oneOf({0, 0, 1}));
  case 3: return range.wrap((u128{1} << program.below(range.bits)) + nudge);
  case 4: return range.wrap(nudge - (u128{1} << program.below(range.bits)));
  case 5: return range.wrap(program.below(70));
  case 6: {
    const u128 bits = randomBits(program);
    return range.wrap(bits & lowBits(1 + program.below(range.bits)));
  }
  case 7:
    if (!landmarks.empty()) return range.wrap(program.among(landmarks) + nudge);
    [[fallthrough]];
  default: return range.wrap(randomBits(program));
  }
}

Range Expression::drawRange(unsigned mostBits) {
  unsigned bits = program.oneOf({7, 8, 9, 15, 16, 17, 22, 23, 23, 24, 24, 24, 25, 31, 32, 32, 33, 48, 63, 64});
  if (program.oneIn(6)) bits = 2 + program.below(mostBits - 1);
  return {program.oneIn(6) ? mostBits : std::min(bits, mostBits), program.oneIn(2)};
}

Value Expression::loadInRange(const Format &format, const Range &range, Samples samples) {
  const unsigned spare = format.bits - range.bits;
  if (spare == 0) return load(format, samples);
  const char *shiftDown = range.isSigned ? "ashr" : "lshr";
  const unsigned way = program.below(6);
  if (way == 0) {
    for (u128 &sample : samples) sample = sample << spare | (randomBits(program) & lowBits(spare));
    return apply(builder, shiftDown, load(format, samples), spare);
  }
  if (way == 1) {
    const Value limited = apply(builder, range.isSigned ? "smin" : "umin", load(format, samples), range.most());
    return range.isSigned ? apply(builder, "smax", limited, range.least()) : limited;
  }
  for (u128 &sample : samples) sample = (sample & lowBits(range.bits)) | randomBits(program) << range.bits;
  if (way <= 3 && (format.width == 1 || range.bits % 16 == 0)) {
    const Value wider = load(format.integers(std::max(8u, std::bit_ceil(range.bits))), samples);
    return resize(builder, resize(builder, wider, range.bits), format.bits, range.isSigned);
  }
  const Value whole = load(format, samples);
  if (!range.isSigned) return apply(builder, "and", whole, range.most());
  return apply(builder, shiftDown, apply(builder, "shl", whole, spare), spare);
}

Value Expression::integerConstant(const Format &format) {
  Samples elements(program.oneIn(2) ? 1 : format.width);
  for (u128 &element : elements) element = landmarks.emplace_back(drawInteger(drawRange(format.bits)));
  return program.constant(format, elements);
}

Value Expression::newInteger(const Format &format) {
  if (program.oneIn(6)) {
    const Value held = builder.pickLike({.width = format.width, .bits = format.bits});
    if (!held.name.empty()) return share(held);
    if (format.width == 1) {
      const Value dword = row.isUniform ? builder.pickUniform() : builder.pick();
      return share(resize(builder, dword, format.bits, program.oneIn(2)));
    }
  }
  const Range range = program.oneIn(3) ? Range{format.bits, program.oneIn(2)} : drawRange(format.bits);
  const Value value = loadInRange(format, range, draw(format, true, [&](size_t) { return drawInteger(range); }));
  if (program.oneIn(10)) return share(apply(builder, "or", value, u128{1} << program.below(format.bits)));
  return share(program.oneIn(10) ? apply(builder, "shl", value, program.below(format.bits)) : value);
}

Value Expression::integer(const Format &format) {
  const std::optional<Value> known = program.oneIn(2) ? pickShared(format) : std::nullopt;
  return known ? *known : newInteger(format);
}

std::optional<Value> Expression::pickShared(const Format &format) {
  Values fitting;
  std::ranges::copy_if(shared, std::back_inserter(fitting), [&](const Value &each) { return each.format() == format; });
  return fitting.empty() ? std::nullopt : std::optional(program.among(fitting));
}

void writeExpression(Builder &builder, const std::function<Value(Expression &)> &write) {
  auto writeFor = [&](const Value &row, unsigned rows) {
    Expression expression(builder, row, rows);
    builder.keep(write(expression));
  };
  if (!builder.program.oneIn(4)) return writeFor(builder.item, WorkItems);
  if (builder.context.loopDepth > 0 || builder.program.oneIn(3))
    return writeFor(remainder(builder, builder.pickUniform(), UniformRows), UniformRows);
  repeat(builder, {builder.program.constant(UniformRows - 1)}, [&](const Value &counter, const Values &) {
    writeFor(counter, UniformRows);
    return Values{};
  });
}

Values dwordsOf(Builder &builder, const Value &value) {
  if (value.isFloat) return {fixedBitsOf(builder, value)};
  const unsigned total = value.bits * value.width;
  Values parts;
  if (value.width > 1 && total % 32 == 0 && !builder.program.oneIn(4)) {
    parts.push_back(bitcast(builder, value, {.width = total / 32}));
  } else if (value.width > 1) {
    for (unsigned index = 0; index < value.width; ++index) parts.push_back(elementOf(builder, value, index));
  } else {
    const bool isSigned = builder.program.oneIn(3);
    for (unsigned shift = 0; shift < value.bits; shift += 32)
      parts.push_back(resize(builder, shift ? apply(builder, "lshr", value, shift) : value, 32, isSigned));
  }
  return parts;
}

} // namespace regwave::fuzz
