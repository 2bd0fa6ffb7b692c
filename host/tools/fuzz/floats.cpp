// Halves, floats and doubles, with NaNs, infinities, both zeros and denormals.
//
// Only what LLVM's language reference fixes reaches the result. Every operation here is correctly rounded. The sign and
// payload of a NaN are never looked at, nor is the zero that `minnum` or `maxnum` chooses.
#include "host/tools/fuzz/expression.h"
#include "host/tools/fuzz/statements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace regwave::fuzz {
namespace {

using E = const Elements &;

static_assert(std::numeric_limits<Real>::digits >= 64);
constexpr Real Infinity = std::numeric_limits<Real>::infinity(), Nan = std::numeric_limits<Real>::quiet_NaN();

unsigned mantissaBits(unsigned bits) { return bits == 16 ? 10 : bits == 32 ? 23 : 52; }

/// A double has enough bits that rounding twice does no harm to the sum, product, quotient or root of narrower floats.
Value calculate(Builder &builder, const std::string &text, const Values &operands, double (*meaning)(double, double)) {
  return builder.compute(operands[0].format(), "%. = " + text, operands,
                         [=](E e) { return bitsOfReal(meaning(realOf(e.a, e.bits), realOf(e.b, e.bits)), e.bits); });
}

using Operation = std::pair<const char *, double (*)(double, double)>;

const Operation Add = {"fadd #0, $1", [](double a, double b) { return a + b; }};
const Operation Multiply = {"fmul #0, $1", [](double a, double b) { return a * b; }};
const Operation Divide = {"fdiv #0, $1", [](double a, double b) { return a / b; }};
const Operation Root = {"call #. @llvm.sqrt(#0)", [](double a, double) { return std::sqrt(a); }};
const Operation Negate = {"fneg #0", [](double a, double) { return -a; }};
const Operation Magnitude = {"call #. @llvm.fabs(#0)", [](double a, double) { return std::abs(a); }};
const Operation Binary[] = {Add, Multiply, {"fsub #0, $1", [](double a, double b) { return a - b; }}};
const Operation Unary[] = {
    {"call #. @llvm.floor(#0)", [](double a, double) { return std::floor(a); }},
    {"call #. @llvm.ceil(#0)", [](double a, double) { return std::ceil(a); }},
    {"call #. @llvm.trunc(#0)", [](double a, double) { return std::trunc(a); }},
    {"call #. @llvm.round(#0)", [](double a, double) { return std::round(a); }},
    {"call #. @llvm.roundeven(#0)", [](double a, double) { return std::nearbyint(a); }},
    {"call #. @llvm.canonicalize(#0)", [](double a, double) { return a; }},
};

/// -0 is below +0.
template <bool Greater, bool NanWins> double extreme(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == NanWins ? a : b;
  return (a == b ? std::signbit(b) : a > b) == Greater ? a : b;
}

/// The last pair leaves the sign of a zero open.
const Operation Extremes[][2] = {
    {{"call #. @llvm.minimum(#0, #1)", extreme<false, true>}, {"call #. @llvm.maximum(#0, #1)", extreme<true, true>}},
    {{"call #. @llvm.minimumnum(#0, #1)", extreme<false, false>},
     {"call #. @llvm.maximumnum(#0, #1)", extreme<true, false>}},
    {{"call #. @llvm.minnum(#0, #1)", extreme<false, false>}, {"call #. @llvm.maxnum(#0, #1)", extreme<true, false>}},
};

/// A predicate's place in this list has a bit for each outcome that makes it true: equal, greater, less, unordered.
constexpr const char *Predicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                      "uno",   "ueq", "ugt", "uge", "ult", "ule", "une"};
constexpr unsigned Less = 4, Unordered = 8;

Value compare(Builder &builder, unsigned predicate, const Value &a, const Value &b) {
  return builder.compute(a.format().integers(1), std::string("%. = fcmp ") + Predicates[predicate] + " #0, $1", {a, b},
                         [=](E e) {
                           const Real x = realOf(e.a, e.bits), y = realOf(e.b, e.bits);
                           return predicate >> (x == y ? 0 : x > y ? 1 : x < y ? 2 : 3) & 1;
                         });
}

class FloatExpression {
public:
  explicit FloatExpression(Expression &expression)
      : expression(expression), builder(expression.builder), program(expression.program) {
    for (Real &landmark : landmarks) landmark = drawNumber();
  }

  Value start() {
    const unsigned bits = program.oneOf({16, 32, 32, 64});
    return newOperand(
        {bits, program.oneIn(bits == 16 ? 3 : 10) ? program.oneOf({2u, 2u, bits == 16 ? 3u : 2u}) : 1, true});
  }

  /// One more operation on `a`, with a result of the same format.
  Value extend(const Value &a) { return expression.share(operate(modified(a))); }

  /// A select, minimum or maximum.
  Value choose(const Value &a) { return expression.share(program.oneIn(2) ? compareAndSelect(a) : limit(a)); }

private:
  Real drawNumber() {
    const Real sign = program.oneIn(3) ? -1 : 1;
    switch (program.below(6)) {
    case 0: return sign * program.oneOf<Real>({0, 0, 1});
    case 1: return sign * program.oneOf<Real>({0.5, 1, 2, 4, Infinity});
    case 2: return sign * std::ldexp(Real{1}, program.oneOf({-24, -14, 7, 8, 15, 16, 23, 24, 31, 32, 52, 63, 64}));
    case 3: return sign * program.below(64) / 4;
    default: {
      const Real mantissa = program.random();
      return sign * std::ldexp(mantissa, static_cast<int>(program.below(16)) - 70);
    }
    }
  }

  u128 drawBits(unsigned bits) {
    const u128 sign = u128{program.oneIn(2)} << (bits - 1), normal = u128{1} << mantissaBits(bits);
    const u128 infinity = bitsOfReal(Infinity, bits);
    u128 value = 0;
    switch (program.below(10)) {
    case 0: value = sign | program.oneOf<u128>({0, 0, infinity}); break;
    case 1: value = sign | infinity | program.oneOf<u128>({1, normal / 2, normal - 1}); break;
    case 2: value = sign | program.oneOf<u128>({1, normal - 1, normal, infinity - 1, program.random() % normal}); break;
    case 3: value = program.random(); break;
    case 4:
    case 5: value = bitsOfReal(program.among(landmarks), bits); break;
    default: value = bitsOfReal(drawNumber(), bits);
    }
    if (program.oneIn(6)) value += program.oneOf({1, -1});
    value &= lowBits(bits);
    const bool isNan = (value & lowBits(bits - 1)) > infinity;
    return isNan && !program.hasSignallingNans ? value | normal / 2 : value;
  }

  Value constant(const Format &format, Real number) {
    return program.constant(format, {bitsOfReal(number, format.bits)});
  }

  Value anyConstant(const Format &format) {
    if (!program.oneIn(5)) return constant(format, program.among(landmarks));
    Samples elements(format.width);
    for (u128 &element : elements) element = bitsOfReal(realOf(drawBits(format.bits), format.bits), format.bits);
    return program.constant(format, elements);
  }

  Value table(const Format &format) {
    return expression.load(format, expression.draw(format, true, [&](size_t) { return drawBits(format.bits); }));
  }

  Value newOperand(const Format &format) {
    Value held = builder.pickLike({.width = format.width, .bits = format.bits, .isFloat = true});
    if (!held.name.empty() && program.oneIn(4)) return held;
    switch (program.below(12)) {
    case 0: return fromInteger(expression.integer(format.integers(program.oneOf({8, 16, 32, 32, 64}))), format.bits);
    case 1: return convert(table(format.floats(program.oneOf({16, 32, 64}))), format.bits);
    default: return expression.share(table(format));
    }
  }

  Value operand(const Format &format) {
    if (program.oneIn(3)) return anyConstant(format);
    const std::optional<Value> known = program.oneIn(3) ? expression.pickShared(format) : std::nullopt;
    return modified(known ? *known : newOperand(format));
  }

  Value run(const Operation &operation, const Values &operands) {
    return calculate(builder, operation.first, operands, operation.second);
  }

  Value modified(Value value) {
    if (program.oneIn(8)) value = run(Magnitude, {value});
    return program.oneIn(6) ? run(Negate, {value}) : value;
  }

  Values withOperand(const Value &a) {
    const Value b = operand(a.format());
    return program.oneIn(3) ? Values{b, a} : Values{a, b};
  }

  Value convert(const Value &value, unsigned bits) {
    if (bits == value.bits) return value;
    return builder.compute(value.format().floats(bits),
                           bits < value.bits ? "%. = fptrunc #0 to #." : "%. = fpext #0 to #.", {value},
                           [=](E e) { return bitsOfReal(realOf(e.a, e.bits), bits); });
  }

  Value fromInteger(const Value &value, unsigned bits) {
    const bool isSigned = program.oneIn(2);
    return builder.compute(value.format().floats(bits), isSigned ? "%. = sitofp #0 to #." : "%. = uitofp #0 to #.",
                           {value}, [=](E e) { return bitsOfReal(isSigned ? Real(e.signedA()) : Real(e.a), bits); });
  }

  /// A plain conversion gets only what is in its range.
  Value toInteger(Value value) {
    const Range range{program.oneOf({8u, 16u, 32u, 32u, 64u}), program.oneIn(2)};
    const std::string name = range.isSigned ? "fptosi" : "fptoui";
    const Real most = range.most(), least = static_cast<i128>(range.least());
    const bool saturates = program.oneIn(2);
    if (!saturates) {
      const Value magnitude = run(Magnitude, {value});
      const Value fits = compare(builder, Less, magnitude, constant(value.format(), most + 1));
      value = select(builder, fits, range.isSigned ? value : magnitude, constant(value.format(), 1));
    }
    return builder.compute(value.format().integers(range.bits),
                           saturates ? "%. = call #. @llvm." + name + ".sat(#0)" : "%. = " + name + " #0 to #.",
                           {value}, [=](E e) -> u128 {
                             const Real number = realOf(e.a, e.bits);
                             return std::isnan(number) ? 0 : static_cast<i128>(std::clamp(number, least, most));
                           });
  }

  /// A Real holds the exact result for halves.
  Value fusedMultiplyAdd(const Value &a) {
    Values operands = withOperand(a);
    operands.insert(program.oneIn(3) ? operands.begin() : operands.end(), operand(a.format()));
    return builder.compute(a.format(), "%. = call #. @llvm.fma(#0, #1, #2)", operands, [](E e) {
      const Real x = realOf(e.a, e.bits), y = realOf(e.b, e.bits), z = realOf(e.c, e.bits);
      return bitsOfReal(e.bits == 16   ? x * y + z
                        : e.bits == 32 ? std::fma(float(x), float(y), float(z))
                                       : std::fma(double(x), double(y), double(z)),
                        e.bits);
    });
  }

  Value scale(const Value &a) {
    const Format format = a.format().integers(32);
    const Range range{program.oneOf({4u, 6u, 9u, 12u, 32u}), true};
    const Samples powers = expression.draw(format, true, [&](size_t) { return expression.drawInteger(range); });
    return builder.compute(a.format(), "%. = call #. @llvm.ldexp(#0, #1)",
                           {a, program.oneIn(3) ? program.constant(format, powers) : expression.load(format, powers)},
                           [](E e) { return bitsOfReal(std::ldexp(realOf(e.a, e.bits), int32_t(e.b)), e.bits); });
  }

  /// The mask's bits are, from the third: -infinity, normal, denormal and zero, and then the same upwards.
  Value classify(const Value &a) {
    const unsigned mask = program.below(256) << 2, nans = program.oneOf({0, 3});
    return builder.compute(a.format().integers(1),
                           "%. = call #. @llvm.is.fpclass(#0, i32 " + std::to_string(mask | nans) + ")", {a}, [=](E e) {
                             const u128 size = e.a & lowBits(e.bits - 1), infinity = bitsOfReal(Infinity, e.bits);
                             const unsigned rank = (size > 0) + (size >> mantissaBits(e.bits) > 0) + (size == infinity);
                             return size > infinity ? nans & 1 : mask >> (size == e.a ? 6 + rank : 5 - rank) & 1;
                           });
  }

  Value compareAndSelect(const Value &a) {
    auto test = [&](const Values &pair) {
      return compare(builder, 1 + program.below(std::size(Predicates) - 1), pair[0], pair[1]);
    };
    const Values compared = withOperand(a);
    Value flag = program.oneIn(10) ? classify(a) : test(compared);
    if (program.oneIn(6)) {
      const Value second = program.oneIn(3) ? classify(a) : test(withOperand(a));
      flag = apply(builder, program.oneOf({"and", "or", "xor"}), {flag, second});
    }
    Values arms = compared;
    if (program.oneIn(2)) std::swap(arms[0], arms[1]);
    for (Value &arm : arms) arm = program.oneIn(3) ? operand(a.format()) : modified(arm);
    return select(builder, flag, arms[0], arms[1]);
  }

  Value limit(Value value) {
    const unsigned kinds = program.hasSignallingNans ? 2 : 3, usual = program.below(kinds);
    const bool isClamp = program.oneIn(3), isUnit = program.oneIn(2);
    bool isGreater = program.oneIn(2), hasOpenZero = false;
    for (unsigned count = isClamp ? 2 : 1 + program.below(3); count--; isGreater ^= isClamp || program.oneIn(2)) {
      const unsigned kind = program.oneIn(8) ? program.below(kinds) : usual;
      const Values operands =
          !isClamp ? withOperand(value)
                   : Values{value, isUnit ? constant(value.format(), !isGreater) : anyConstant(value.format())};
      value = run(Extremes[kind][isGreater], operands);
      hasOpenZero |= kind == 2;
    }
    return hasOpenZero ? run(Add, {value, constant(value.format(), 0)}) : value;
  }

  /// LLVM takes the hardware's root and reciprocal of a half to be correctly rounded, which no manual promises.
  bool isLoose(const Value &a) const { return a.bits == 16 && program.perturbation; }

  Value operate(const Value &a) {
    switch (program.below(14)) {
    case 0: return run(program.among(Unary), {a});
    case 1:
    case 2: return fusedMultiplyAdd(a);
    case 3: return run(Divide, isLoose(a) ? Values{table(a.format()), a} : withOperand(a));
    case 4: return isLoose(a) ? choose(a) : run(Root, {a});
    case 5: {
      const Value converted = convert(a, program.oneOf({16, 32, 32, 64}));
      return convert(program.oneIn(3) ? converted : extend(converted), a.bits);
    }
    case 6: {
      const Value whole = toInteger(a);
      if (program.oneIn(2)) builder.keep(whole);
      return fromInteger(whole, a.bits);
    }
    case 7: return scale(a);
    case 8: {
      // The sign of a NaN is known only where it comes straight from memory.
      const Value sign = table(a.format());
      return builder.compute(a.format(), "%. = call #. @llvm.copysign(#0, #1)", {a, sign},
                             [](E e) { return (e.a & lowBits(e.bits - 1)) | (e.b & ~lowBits(e.bits - 1)); });
    }
    case 9: return a.width > 1 ? rearranged(builder, a, operand(a.format())) : choose(a);
    case 10: return choose(a);
    default: {
      const Values operands = withOperand(a);
      return run(program.among(Binary), operands);
    }
    }
  }

  Expression &expression;
  Builder &builder;
  Program &program;
  std::array<Real, 3> landmarks{}; ///< The constants, which the tables hold too.
};

} // namespace

Real realOf(u128 value, unsigned bits) {
  if (bits == 16) return static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(value)));
  return bits == 32 ? std::bit_cast<float>(static_cast<u32>(value)) : std::bit_cast<double>(static_cast<u64>(value));
}

u128 bitsOfReal(Real value, unsigned bits) {
  if (std::isnan(value)) value = Nan;
  if (bits == 16) return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  return bits == 32 ? std::bit_cast<u32>(static_cast<float>(value)) : std::bit_cast<u64>(static_cast<double>(value));
}

Value fixedBitsOf(Builder &builder, const Value &value) {
  const Format format = value.format().integers(value.bits);
  const Value isNan = compare(builder, Unordered, value, value), bits = bitcast(builder, value, format);
  return select(builder, isNan, builder.program.constant(format, {~u128{0}}), bits);
}

void writeFloats(Builder &builder) {
  writeExpression(builder, [](Expression &expression) {
    FloatExpression floats(expression);
    Value value = floats.start();
    for (unsigned count = 1 + expression.program.below(4); count--;) value = floats.extend(value);
    return value;
  });
}

void writeFloatChoice(Builder &builder) {
  writeExpression(builder, [](Expression &expression) {
    FloatExpression floats(expression);
    auto extendSometimes = [&](const Value &value) {
      return expression.program.oneIn(4) ? floats.extend(value) : value;
    };
    Value value = extendSometimes(floats.start());
    for (unsigned count = 1 + expression.program.below(2); count--;) value = floats.choose(value);
    return extendSometimes(value);
  });
}

} // namespace regwave::fuzz
