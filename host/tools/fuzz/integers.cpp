// The shapes of integer arithmetic that a back end looks for, and any others.
#include "host/tools/fuzz/expression.h"
#include "host/tools/fuzz/statements.h"

#include <algorithm>

namespace regwave::fuzz {
namespace {

/// Wide ones need many registers and make long code, so they are rare.
Format drawFormat(Program &program, std::initializer_list<unsigned> usualBits) {
  const unsigned bits = program.vgprs >= 48 && program.oneIn(24) ? 128 : program.oneOf(usualBits);
  if (bits > 64 || !program.oneIn(bits <= 16 ? 2 : 10)) return {bits};
  return {bits, bits <= 16 ? program.oneOf({2u, 2u, 3u, 4u}) : 2};
}

Value shiftCount(Expression &expression, const Format &format) {
  Program &program = expression.program;
  if (program.oneIn(3)) return apply(expression.builder, "and", expression.integer(format), format.bits - 1);
  const unsigned count = program.oneIn(2) ? program.random() : 8 * program.below(16) - program.oneIn(4);
  return program.constant(format, {count % format.bits});
}

/// One more operation on `a`, with a result of the same format.
Value extend(Expression &expression, const Value &a) {
  Builder &builder = expression.builder;
  Program &program = builder.program;
  const Format format = a.format();
  auto other = [&] { return expression.integerOrConstant(format); };
  auto binary = [&](std::initializer_list<const char *> names) {
    Values operands{a, other()};
    if (program.oneIn(3)) std::swap(operands[0], operands[1]);
    return apply(builder, program.oneOf(names), operands);
  };
  switch (program.below(format.width > 1 ? 13 : 11)) {
  case 0:
  case 1: return binary({"add", "sub", "mul"});
  case 2: return binary({"and", "or", "xor"});
  case 3: return binary({"umin", "umax", "smin", "smax"});
  case 4: return binary({"uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"});
  case 5: {
    const Values operands{a, shiftCount(expression, format)};
    return apply(builder, program.oneOf({"shl", "lshr", "ashr"}), operands);
  }
  case 6: {
    const Values operands{a, program.oneIn(3) ? a : other(),
                          program.oneIn(3) ? other() : shiftCount(expression, format)};
    return apply(builder, program.oneOf({"fshl", "fshr"}), operands);
  }
  case 7:
    return apply(builder, program.oneOf({"ctpop", "ctlz", "cttz", "abs", "bitreverse", a.bits > 8 ? "bswap" : "abs"}),
                 {a});
  case 8: {
    const Value b = other(), flag = compareIntegers(builder, a, b);
    if (program.oneIn(3)) {
      const Value number = resize(builder, flag, a.bits, program.oneIn(2));
      return apply(builder, program.oneOf({"add", "sub", "and", "xor"}), {other(), number});
    }
    const Values arms{program.oneIn(2) ? a : other(), program.oneIn(2) ? b : other()};
    const bool swaps = program.oneIn(2);
    return select(builder, flag, arms[swaps], arms[!swaps]);
  }
  case 9: {
    const bool isSigned = program.oneIn(2), startsLow = program.oneIn(2);
    const Range range = expression.drawRange(a.bits);
    std::pair<const char *, u128> limits[] = {{isSigned ? "smin" : "umin", range.most()},
                                              {isSigned ? "smax" : "umax", range.least()}};
    for (auto &limit : limits)
      if (program.oneIn(3)) limit.second = expression.drawInteger(range);
    const Value half = apply(builder, limits[startsLow].first, a, limits[startsLow].second);
    return apply(builder, limits[!startsLow].first, half, limits[!startsLow].second);
  }
  case 10: {
    const Value resized = resize(builder, a, program.oneOf({8, 16, 32, 64}), program.oneIn(2));
    const Value changed = program.oneIn(3) ? resized : extend(expression, resized);
    return resize(builder, changed, a.bits, program.oneIn(2));
  }
  default: return rearranged(builder, a, other());
  }
}

Value extendSometimes(Expression &expression, const Value &value) {
  return expression.program.oneIn(4) ? extend(expression, expression.share(value)) : value;
}

/// Beside a multiple of the divisor, and mostly at the end of the range, where an estimated quotient is furthest off.
u128 drawDividend(Expression &expression, const Range &range, u128 divisor) {
  Program &program = expression.program;
  u128 near = expression.drawInteger(range);
  if (program.oneIn(3)) return near;
  if (program.oneIn(2)) near = range.most() - (near & range.most() >> 3);
  const u128 magnitude = static_cast<i128>(divisor) < 0 ? -divisor : divisor;
  const u128 multiple = (near & range.most()) / magnitude * magnitude + program.oneOf({-1, -1, 0, 1});
  return range.wrap(range.isSigned && program.oneIn(2) ? -multiple : multiple);
}

Value divide(Expression &expression) {
  Builder &builder = expression.builder;
  Program &program = builder.program;
  Format format = drawFormat(program, {8, 16, 32, 32, 32, 64, 64});
  if (format.bits >= 64) format.width = 1;
  const Range above = expression.drawRange(format.bits);
  Range below = program.oneIn(2) ? above : expression.drawRange(above.bits);
  const bool isSigned = program.oneIn(6) ? !above.isSigned : above.isSigned, isConstant = program.oneIn(4);
  if (!program.oneIn(6)) below.isSigned = above.isSigned;

  Samples divisors = expression.draw(format, true, [&](size_t) {
    const u128 divisor = expression.drawInteger(below);
    return divisor == 0 ? 1 : divisor;
  });
  if (isConstant) divisors.resize(format.width);
  const Samples dividends = expression.draw(format, false, [&](size_t index) {
    const u128 divisor = divisors[index % divisors.size()], all = lowBits(format.bits);
    const u128 dividend = drawDividend(expression, above, divisor);
    const bool overflows = (divisor & all) == all && (dividend & all) == all / 2 + 1;
    return dividend + (isSigned && overflows);
  });
  const Values operands{expression.loadInRange(format, above, dividends),
                        isConstant ? program.constant(format, divisors)
                                   : expression.loadInRange(format, below, divisors)};
  const char *quotient = isSigned ? "sdiv" : "udiv", *rest = isSigned ? "srem" : "urem";
  if (program.oneIn(5)) builder.keep(apply(builder, rest, operands));
  return extendSometimes(expression, apply(builder, program.oneIn(3) ? rest : quotient, operands));
}

/// Of factors that may be narrower than it, or the high half of one that is wider.
Value product(Expression &expression, const Format &format) {
  Builder &builder = expression.builder;
  Program &program = builder.program;
  const bool isHigh = format.bits <= (program.vgprs >= 48 ? 64 : 32) && program.oneIn(6);
  const unsigned bits = isHigh ? 2 * format.bits : format.bits > 8 && program.oneIn(5) ? format.bits / 2 : format.bits;
  Range range = expression.drawRange(std::min(bits, format.bits));
  auto factor = [&] {
    if (program.oneIn(4)) range = expression.drawRange(std::min(bits, format.bits));
    const Format own = format.integers(range.bits <= 32 && program.oneIn(2) ? std::min(bits, 32u) : bits);
    const Samples samples = expression.draw(own, true, [&](size_t) { return expression.drawInteger(range); });
    return resize(builder, expression.loadInRange(own, range, samples), bits, range.isSigned);
  };
  const Value first = factor();
  Value result = apply(builder, "mul",
                       {first, program.oneIn(6)    ? expression.integerConstant(first.format())
                               : program.oneIn(10) ? first
                                                   : factor()});
  if (isHigh) result = apply(builder, program.oneIn(3) ? "ashr" : "lshr", result, format.bits);
  return resize(builder, result, format.bits, range.isSigned);
}

Value sumOfProducts(Expression &expression, const Format &format) {
  Program &program = expression.program;
  Value sum = expression.integerOrConstant(format);
  for (unsigned count = program.oneOf({1, 1, 1, 2, 3}); count--;)
    sum = apply(expression.builder, program.oneIn(6) ? "sub" : "add", {product(expression, format), sum});
  return sum;
}

/// The bytes of one value, each times a byte of another, added up.
Value dotProduct(Expression &expression) {
  Builder &builder = expression.builder;
  Program &program = builder.program;
  const unsigned bits = program.oneOf({8, 8, 16}), count = 32 / bits;
  const Values sources{expression.newInteger({}), expression.integer({})};
  const bool isSigned = program.oneIn(2), isTidy = !program.oneIn(3);
  auto part = [&](const Value &source, unsigned index) {
    const Value shifted = apply(builder, "lshr", source, bits * (isTidy ? index : program.below(count)));
    return resize(builder, resize(builder, shifted, bits), 32, isSigned != (!isTidy && program.oneIn(6)));
  };
  Value sum = expression.integerOrConstant({});
  for (unsigned index = program.oneIn(4); index < count; ++index)
    sum = apply(builder, "add", {apply(builder, "mul", {part(sources[0], index), part(sources[1], index)}), sum});
  return sum;
}

Value chainOfCarries(Expression &expression) {
  Builder &builder = expression.builder;
  Program &program = builder.program;
  const Format format = drawFormat(program, {8, 16, 32, 32, 64, 64, 64});
  const char *usual = program.oneOf({"uadd", "uadd", "uadd", "usub", "usub", "sadd", "ssub", "umul", "smul"});
  if (format.bits == 128 && usual[1] == 'm') usual = "uadd";
  auto operand = [&] {
    if (program.oneIn(2)) return expression.integer(format);
    if (program.oneIn(2)) return sumOfProducts(expression, format);
    const Values operands{expression.integer(format), expression.integerOrConstant(format)};
    return apply(builder, program.oneOf({"add", "sub"}), operands);
  };
  const Value first = operand();
  auto [result, carry] = applyWithOverflow(builder, usual, first, expression.integerOrConstant(format));
  for (unsigned count = program.below(3); count--;) {
    builder.keep(expression.share(result));
    const char *name = usual[1] == 'm' || program.oneIn(5) ? program.oneOf({"uadd", "usub"}) : usual;
    const Value carried = resize(builder, carry, format.bits), next = operand();
    if (program.oneIn(2)) {
      std::tie(result, carry) = applyWithOverflow(builder, name, next, carried);
      continue;
    }
    const auto [partial, early] = applyWithOverflow(builder, name, next, expression.integerOrConstant(format));
    std::tie(result, carry) = applyWithOverflow(builder, name, partial, carried);
    carry = apply(builder, "or", {early, carry});
  }
  if (program.oneIn(4)) return select(builder, carry, expression.integerOrConstant(format), result);
  if (!program.oneIn(4)) builder.keep(result);
  return carry;
}

/// A few sources, each of which comes up several times, as do the results on the way.
Value bitLogic(Expression &expression) {
  Builder &builder = expression.builder;
  Program &program = builder.program;
  const Format format = program.oneIn(12) ? Format{1} : drawFormat(program, {16, 32, 32, 32, 32, 64});
  auto source = [&] {
    if (format.bits > 1) return expression.newInteger(format);
    const Value a = expression.integer({});
    return compareIntegers(builder, a, expression.integerOrConstant({}));
  };
  Values terms{source(), source()};
  if (program.oneIn(2))
    terms.push_back(format.bits > 1 && program.oneIn(3) ? expression.integerConstant(format) : source());
  for (unsigned count = 2 + program.below(6); count--;) {
    Values operands{program.oneIn(3) ? program.among(terms) : terms.back(),
                    program.oneIn(6) ? program.constant(format, {~u128{0}}) : program.among(terms)};
    const bool inverts = operands[1].name[0] != '%' && program.oneIn(2);
    if (program.oneIn(2)) std::swap(operands[0], operands[1]);
    terms.push_back(apply(builder, inverts ? "xor" : program.oneOf({"and", "or", "xor"}), operands));
  }
  if (program.oneIn(4)) builder.keep(program.among(terms));
  return terms.back();
}

/// Bytes and halves of a few sources, each moved to a place of its own.
Value packedBytes(Expression &expression) {
  Builder &builder = expression.builder;
  Program &program = builder.program;
  const Format format{program.oneOf({16u, 32u, 32u, 32u, 32u, 64u})};
  auto source = [&] {
    const Format own{program.oneOf({16u, 32u, 32u, 32u, 64u})};
    return extendSometimes(expression, expression.integer(own));
  };
  const Values sources{source(), source()};
  std::optional<Value> packed;
  for (unsigned place = 0, bits = 0; place < format.bits; place += bits) {
    bits = place % 16 == 0 && program.oneIn(format.bits == 64 ? 1 : 4) ? 16 : 8;
    if (packed && program.oneIn(8)) continue;
    Value part = program.among(sources);
    if (program.oneIn(4)) part = resize(builder, part, format.bits, program.oneIn(2));
    if (program.oneIn(4)) {
      part = bitcast(builder, part, {bits, part.bits / bits});
      if (part.width > 1) part = elementOf(builder, part, program.below(part.width));
    } else if (const unsigned shift = 8 * program.below(part.bits / 8)) {
      part = apply(builder, program.oneIn(3) ? "ashr" : "lshr", part, shift);
    }
    part = apply(builder, "and", resize(builder, part, format.bits, program.oneIn(3)), lowBits(bits));
    if (place) part = apply(builder, "shl", part, place);
    packed = packed ? apply(builder, program.oneIn(10) ? "xor" : "or", {*packed, part}) : part;
  }
  return *packed;
}

} // namespace

void writeIntegers(Builder &builder) {
  writeExpression(builder, [](Expression &expression) {
    Value value = expression.newInteger(drawFormat(expression.program, {8, 16, 16, 32, 32, 64}));
    for (unsigned count = 1 + expression.program.below(4); count--;)
      value = expression.share(extend(expression, value));
    return value;
  });
}

void writeMultiplyAdd(Builder &builder) {
  writeExpression(builder, [](Expression &expression) {
    Program &program = expression.program;
    return extendSometimes(expression, program.oneIn(5)
                                           ? dotProduct(expression)
                                           : sumOfProducts(expression, drawFormat(program, {16, 32, 32, 64, 64, 64})));
  });
}

void writeDivision(Builder &builder) { writeExpression(builder, divide); }
void writeCarries(Builder &builder) { writeExpression(builder, chainOfCarries); }
void writeBitLogic(Builder &builder) { writeExpression(builder, bitLogic); }
void writeBytes(Builder &builder) { writeExpression(builder, packedBytes); }

} // namespace regwave::fuzz
