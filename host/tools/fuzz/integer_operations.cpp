// LLVM's operations on integers, with their meanings from its language reference.
#include "host/tools/fuzz/expression.h"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace regwave::fuzz {
namespace {

using E = const Elements &;

void requireDefined(bool isDefined) {
  if (!isDefined) throw std::logic_error("the generator wrote an undefined operation");
}

unsigned shiftOf(E e) { return requireDefined(e.b < e.bits), e.b; }
u128 divisorOf(E e) { return requireDefined(e.b != 0), e.b; }

i128 signedDivisorOf(E e) {
  requireDefined(e.b != 0 && (e.signedB() != -1 || e.a != u128{1} << (e.bits - 1)));
  return e.signedB();
}

/// `kind` is the second letter of "uadd", "usub" or "umul".
template <class T> bool overflows(char kind, T a, T b, const Range &range) {
  T result;
  const bool wraps = kind == 'a'   ? __builtin_add_overflow(a, b, &result)
                     : kind == 's' ? __builtin_sub_overflow(a, b, &result)
                                   : __builtin_mul_overflow(a, b, &result);
  return wraps || range.wrap(result) != static_cast<u128>(result);
}

u128 wrapped(char kind, E e) { return kind == 'a' ? e.a + e.b : kind == 's' ? e.a - e.b : e.a * e.b; }

u128 signedSaturated(char kind, E e) {
  const Range range{e.bits, true};
  if (!overflows(kind, e.signedA(), e.signedB(), range)) return wrapped(kind, e);
  return e.signedA() < 0 ? range.least() : range.most();
}

/// The top half of `a` and `b` side by side, after a shift to the left by up to their width.
u128 funnelled(E e, unsigned shift) {
  return shift == 0 ? e.a : shift == e.bits ? e.b : e.a << shift | e.b >> (e.bits - shift);
}

u128 reversed(E e, unsigned unit) {
  u128 result = 0;
  for (unsigned shift = 0; shift < e.bits; shift += unit) result = result << unit | (e.a >> shift & lowBits(unit));
  return result;
}

struct Operation {
  enum Form { Instruction, Intrinsic, IntrinsicWithFalse };

  Form form;
  u128 (*meaning)(E);
};

const std::map<std::string_view, Operation> Operations = {
    {"add", {Operation::Instruction, [](E e) { return e.a + e.b; }}},
    {"sub", {Operation::Instruction, [](E e) { return e.a - e.b; }}},
    {"mul", {Operation::Instruction, [](E e) { return e.a * e.b; }}},
    {"and", {Operation::Instruction, [](E e) { return e.a & e.b; }}},
    {"or", {Operation::Instruction, [](E e) { return e.a | e.b; }}},
    {"xor", {Operation::Instruction, [](E e) { return e.a ^ e.b; }}},
    {"shl", {Operation::Instruction, [](E e) { return e.a << shiftOf(e); }}},
    {"lshr", {Operation::Instruction, [](E e) { return e.a >> shiftOf(e); }}},
    {"ashr", {Operation::Instruction, [](E e) -> u128 { return e.signedA() >> shiftOf(e); }}},
    {"udiv", {Operation::Instruction, [](E e) { return e.a / divisorOf(e); }}},
    {"urem", {Operation::Instruction, [](E e) { return e.a % divisorOf(e); }}},
    {"sdiv", {Operation::Instruction, [](E e) -> u128 { return e.signedA() / signedDivisorOf(e); }}},
    {"srem", {Operation::Instruction, [](E e) -> u128 { return e.signedA() % signedDivisorOf(e); }}},
    {"umin", {Operation::Intrinsic, [](E e) { return std::min(e.a, e.b); }}},
    {"umax", {Operation::Intrinsic, [](E e) { return std::max(e.a, e.b); }}},
    {"smin", {Operation::Intrinsic, [](E e) { return e.signedA() < e.signedB() ? e.a : e.b; }}},
    {"smax", {Operation::Intrinsic, [](E e) { return e.signedA() > e.signedB() ? e.a : e.b; }}},
    {"uadd.sat", {Operation::Intrinsic, [](E e) { return e.a + std::min(e.b, lowBits(e.bits) - e.a); }}},
    {"usub.sat", {Operation::Intrinsic, [](E e) { return e.a - std::min(e.a, e.b); }}},
    {"sadd.sat", {Operation::Intrinsic, [](E e) { return signedSaturated('a', e); }}},
    {"ssub.sat", {Operation::Intrinsic, [](E e) { return signedSaturated('s', e); }}},
    {"fshl", {Operation::Intrinsic, [](E e) { return funnelled(e, e.c % e.bits); }}},
    {"fshr", {Operation::Intrinsic, [](E e) { return funnelled(e, e.bits - e.c % e.bits); }}},
    {"bswap", {Operation::Intrinsic, [](E e) { return reversed(e, 8); }}},
    {"bitreverse", {Operation::Intrinsic, [](E e) { return reversed(e, 1); }}},
    {"ctpop", {Operation::Intrinsic, [](E e) -> u128 { return __builtin_popcountg(e.a); }}},
    {"ctlz", {Operation::IntrinsicWithFalse, [](E e) -> u128 { return __builtin_clzg(e.a, 128) - (128 - e.bits); }}},
    {"cttz", {Operation::IntrinsicWithFalse, [](E e) -> u128 { return __builtin_ctzg(e.a, int(e.bits)); }}},
    {"abs", {Operation::IntrinsicWithFalse, [](E e) { return e.signedA() < 0 ? -e.a : e.a; }}},
};

const std::pair<std::string, bool (*)(E)> Predicates[] = {
    {"eq", [](E e) { return e.a == e.b; }},
    {"ne", [](E e) { return e.a != e.b; }},
    {"ult", [](E e) { return e.a < e.b; }},
    {"ule", [](E e) { return e.a <= e.b; }},
    {"ugt", [](E e) { return e.a > e.b; }},
    {"uge", [](E e) { return e.a >= e.b; }},
    {"slt", [](E e) { return e.signedA() < e.signedB(); }},
    {"sle", [](E e) { return e.signedA() <= e.signedB(); }},
    {"sgt", [](E e) { return e.signedA() > e.signedB(); }},
    {"sge", [](E e) { return e.signedA() >= e.signedB(); }},
};

struct Flag {
  std::string_view instruction;
  const char *name;
  bool (*holds)(E);
};

template <char Kind> bool fitsUnsigned(E e) { return !overflows(Kind, e.a, e.b, {e.bits, false}); }
template <char Kind> bool fitsSigned(E e) { return !overflows(Kind, e.signedA(), e.signedB(), {e.bits, true}); }
bool shiftsOutZeros(E e) { return (e.a & lowBits(e.b)) == 0; }

const Flag Flags[] = {
    {"add", "nuw", fitsUnsigned<'a'>},
    {"add", "nsw", fitsSigned<'a'>},
    {"sub", "nuw", fitsUnsigned<'s'>},
    {"sub", "nsw", fitsSigned<'s'>},
    {"mul", "nuw", fitsUnsigned<'m'>},
    {"mul", "nsw", fitsSigned<'m'>},
    {"shl", "nuw", [](E e) { return e.a <= lowBits(e.bits - e.b); }},
    {"shl", "nsw", [](E e) { return signExtended(e.a, e.bits - e.b) == e.signedA(); }},
    {"lshr", "exact", shiftsOutZeros},
    {"ashr", "exact", shiftsOutZeros},
    {"or", "disjoint", [](E e) { return (e.a & e.b) == 0; }},
    {"zext", "nneg", [](E e) { return e.signedA() >= 0; }},
};

/// The instruction may get each flag that is true of every execution. `rest` is its text after them.
Value instruct(Builder &builder, std::string name, const char *rest, const Format &format, const Values &operands,
               ElementFunction meaning) {
  const std::string bare = name;
  for (const Flag &flag : Flags) {
    if (flag.instruction != bare || builder.program.oneIn(2)) continue;
    const auto holds = std::make_shared<bool>(true);
    name += builder.program.promise(flag.name, holds);
    meaning = [=, inner = std::move(meaning)](E e) { return *holds = *holds && flag.holds(e), inner(e); };
  }
  return builder.compute(format, "%. = " + name + rest, operands, std::move(meaning));
}

} // namespace

Value apply(Builder &builder, std::string_view operation, const Values &operands) {
  const auto [form, meaning] = Operations.at(operation);
  const std::string name(operation), list = std::string("#0, #1, #2").substr(0, 4 * operands.size() - 2);
  const Format format = operands[0].format();
  if (form == Operation::Instruction) return instruct(builder, name, " #0, $1", format, operands, meaning);
  return builder.compute(
      format, "%. = call #. @llvm." + name + "(" + list + (form == Operation::Intrinsic ? ")" : ", i1 false)"),
      operands, meaning);
}

Value apply(Builder &builder, std::string_view operation, const Value &a, u128 constant) {
  return apply(builder, operation, {a, builder.program.constant(a.format(), {constant})});
}

std::pair<Value, Value> applyWithOverflow(Builder &builder, std::string_view operation, const Value &a,
                                          const Value &b) {
  const Format flags = a.format().integers(1);
  const std::string both = "{" + a.type() + ", " + flags.name() + "}";
  const char kind = operation[1];
  const Range range{a.bits, operation[0] == 's'};
  const Value result = builder.compute(a.format(),
                                       "%.o = call " + both + " @llvm." + std::string(operation) +
                                           ".with.overflow(#0, #1)\n%. = extractvalue " + both + " %.o, 0",
                                       {a, b}, [=](E e) { return wrapped(kind, e); });
  return {result, builder.compute(flags, "%. = extractvalue " + both + " " + result.name + "o, 1", {a, b}, [=](E e) {
            return range.isSigned ? overflows(kind, e.signedA(), e.signedB(), range) : overflows(kind, e.a, e.b, range);
          })};
}

Value compareIntegers(Builder &builder, const Value &a, const Value &b) {
  const auto &[name, holds] = builder.program.among(Predicates);
  return builder.compute(a.format().integers(1), "%. = icmp " + name + " #0, $1", {a, b}, holds);
}

Value select(Builder &builder, const Value &flag, const Value &a, const Value &b) {
  return builder.compute(a.format(), "%. = select #0, #1, #2", {flag, a, b}, [](E e) { return e.a ? e.b : e.c; });
}

Value resize(Builder &builder, const Value &value, unsigned bits, bool isSigned) {
  if (bits == value.bits) return value;
  const std::string name = bits < value.bits ? "trunc" : isSigned ? "sext" : "zext";
  return instruct(builder, name, " #0 to #.", value.format().integers(bits), {value},
                  [=](E e) -> u128 { return isSigned ? e.signedA() : e.a; });
}

Value bitcast(Builder &builder, const Value &value, const Format &format) {
  if (format == value.format()) return value;
  const Value result = builder.newValue(format, value.isUniform);
  builder.emit("%. = bitcast #0 to #.", result, {value});
  builder.step([=](State &state) {
    const unsigned unit = std::min(value.bits, result.bits);
    state.write(result, [&](unsigned item, unsigned element) {
      u128 bits = 0;
      for (unsigned done = 0, at = element * result.bits; done < result.bits; done += unit, at += unit)
        bits |= state.read(value, item, at / value.bits) >> at % value.bits << done;
      return bits;
    });
  });
  return result;
}

} // namespace regwave::fuzz
