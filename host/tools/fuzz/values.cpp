// Arithmetic, vectors, loads and stores. Shift counts are masked, divisors are positive constants, and floating-point
// numbers are small integers, so every result is defined and exact.
#include "host/tools/fuzz/statements.h"

#include <algorithm>
#include <bit>

namespace regwave::fuzz {
namespace {

using std::to_string;

struct Operation {
  const char *lines;
  u32 (*meaning)(u32, u32, u32);
};

int32_t asSigned(u32 a) { return static_cast<int32_t>(a); }
u32 foldHalves(u64 wide) { return wide ^ wide >> 32; }

#define FOLD_HALVES "%.h = lshr i64 %.w, 32\n%.x = xor i64 %.w, %.h\n%. = trunc i64 %.x to i32"

const Operation Operations[] = {
    {"%. = add i32 $0, $1", [](u32 a, u32 b, u32) { return a + b; }},
    {"%. = sub i32 $0, $1", [](u32 a, u32 b, u32) { return a - b; }},
    {"%. = xor i32 $0, $2", [](u32 a, u32, u32 k) { return a ^ k; }},
    {"%.a = xor i32 $0, $2\n%. = add i32 %.a, $1", [](u32 a, u32 b, u32 k) { return (a ^ k) + b; }},
    {"%.a = mul i32 $0, $2\n%. = add i32 %.a, $1", [](u32 a, u32 b, u32 k) { return a * k + b; }},
    {"%.a = and i32 $0, $2\n%. = or i32 %.a, $1", [](u32 a, u32 b, u32 k) { return (a & k) | b; }},
    {"%.a = and i32 $1, 15\n%. = ashr i32 $0, %.a", [](u32 a, u32 b, u32) -> u32 { return asSigned(a) >> (b & 15); }},
    {"%. = call i32 @llvm.fshl.i32(i32 $0, i32 $1, i32 11)", [](u32 a, u32 b, u32) { return a << 11 | b >> 21; }},
    {"%. = call i32 @llvm.smin.i32(i32 $0, i32 $1)",
     [](u32 a, u32 b, u32) -> u32 { return std::min(asSigned(a), asSigned(b)); }},
    {"%.a = call i32 @llvm.ctpop.i32(i32 $0)\n%. = add i32 %.a, $1",
     [](u32 a, u32 b, u32) { return std::popcount(a) + b; }},
    {"%.c = icmp ugt i32 $0, $2\n%. = select i1 %.c, i32 $1, i32 $0",
     [](u32 a, u32 b, u32 k) { return a > k ? b : a; }},
    {"%.a = trunc i32 $0 to i16\n%.b = trunc i32 $1 to i16\n%.c = mul i16 %.a, %.b\n%. = sext i16 %.c to i32",
     [](u32 a, u32 b, u32) -> u32 { return static_cast<int16_t>(a * b); }},
    {"%.a = zext i32 $0 to i64\n%.b = zext i32 $1 to i64\n%.w = mul i64 %.a, %.b\n" FOLD_HALVES,
     [](u32 a, u32 b, u32) { return foldHalves(u64{a} * b); }},
    {"%.a = zext i32 $0 to i64\n%.s = shl i64 %.a, 20\n%.b = sext i32 $1 to i64\n%.w = add i64 %.s, %.b\n" FOLD_HALVES,
     [](u32 a, u32 b, u32) { return foldHalves((u64{a} << 20) + asSigned(b)); }},
    {"%.a = and i32 $0, 4095\n%.b = lshr i32 $1, 21\n%.x = uitofp i32 %.a to float\n%.y = uitofp i32 %.b to float\n"
     "%.f = call float @llvm.fma.f32(float %.x, float %.y, float %.x)\n%. = fptoui float %.f to i32",
     [](u32 a, u32 b, u32) { return (a & 4095) * (b >> 21) + (a & 4095); }},
    {"%.x = uitofp i32 $0 to double\n%.y = uitofp i32 $1 to double\n%.s = fadd double %.x, %.y\n"
     "%.f = fmul double %.s, 0.5\n%. = fptoui double %.f to i32",
     [](u32 a, u32 b, u32) -> u32 { return (u64{a} + b) / 2; }},
};

Value shuffle(Builder &builder, const Value &a, const Value &b) {
  const Value result = builder.newValue(a.format(), a.isUniform && b.isUniform);
  std::vector<unsigned> from(a.width);
  std::string mask;
  for (unsigned &index : from) {
    index = builder.program.below(builder.program.oneIn(3) ? 2 * a.width : a.width);
    mask += (mask.empty() ? "i32 " : ", i32 ") + to_string(index);
  }
  builder.emit("%. = shufflevector " + a.typed() + ", " + b.typed() + ", " + a.format().integers(32).name() + " <" +
                   mask + ">",
               result);
  builder.step([=](State &state) {
    state.write(result, [&](unsigned item, unsigned element) {
      return state.read(from[element] < a.width ? a : b, item, from[element] % a.width);
    });
  });
  return result;
}

Value insert(Builder &builder, const Value &vector, const Value &value, const Value &index) {
  const Value result = builder.newValue(vector.format());
  builder.emit("%. = insertelement " + vector.typed() + ", " + value.typed() + ", " + index.typed(), result);
  builder.step([=](State &state) {
    state.write(result, [&](unsigned item, unsigned element) {
      return state.read(element == state(index)[item] ? value : vector, item, element);
    });
  });
  return result;
}

Value extract(Builder &builder, const Value &vector, const Value &index) {
  const Value result = builder.newValue(vector.format().element(), vector.isUniform && index.isUniform);
  builder.emit("%. = extractelement " + vector.typed() + ", " + index.typed(), result);
  builder.step([=](State &state) {
    state.write(result, [&](unsigned item, unsigned) { return state.read(vector, item, state(index)[item]); });
  });
  return result;
}

/// The elements are small integers as floats, so that one register of a tuple is both read and written.
Value multiplyAdd(Builder &builder, const Value &a, const Value &b) {
  const std::string type = a.type(), floats = "<" + to_string(a.width) + " x float>";
  return builder.compute("%.a = and " + type + " $0, splat (i32 4095)\n%.b = lshr " + type + " $1, splat (i32 21)\n" +
                             "%.x = uitofp " + type + " %.a to " + floats + "\n%.y = uitofp " + type + " %.b to " +
                             floats + "\n%.f = call " + floats + " @llvm.fma(" + floats + " %.x, " + floats + " %.y, " +
                             floats + " %.y)\n%. = fptoui " + floats + " %.f to " + type,
                         {a, b}, [](u32 a, u32 b, u32) { return (a & 4095) * (b >> 21) + (b >> 21); });
}

} // namespace

Value elementOf(Builder &builder, const Value &vector, unsigned index) {
  return extract(builder, vector, builder.program.constant(index));
}

Value rearranged(Builder &builder, const Value &a, const Value &b) {
  Program &program = builder.program;
  if (!program.oneIn(3)) return shuffle(builder, a, b);
  auto index = [&] {
    return program.oneIn(2) ? program.constant(program.below(a.width)) : remainder(builder, builder.pick(), a.width);
  };
  const Value element = extract(builder, b, index());
  return insert(builder, a, element, index());
}

Value load(Builder &builder, const Value &index, unsigned width) {
  constexpr unsigned Reach = InputDwords / 2;
  const unsigned offset = builder.program.below(Reach - width);
  const Value result = builder.newValue(width, index.isUniform);
  const std::string &pointer = builder.program.inputType;
  builder.emit("%.i = and i32 $0, " + to_string(Reach - 1) + "\n%.p = getelementptr inbounds [1 x i32], " + pointer +
                   " %in, i32 %.i, i32 " + to_string(offset) + "\n%. = load " + result.type() + ", " + pointer +
                   " %.p, align 4",
               result, {index});
  builder.step([=](State &state) {
    state.assign(result, [&](unsigned item, unsigned element) {
      return state.input[state(index)[item] % Reach + offset + element];
    });
  });
  return result;
}

Value remainder(Builder &builder, const Value &value, u32 divisor) {
  return builder.compute("%. = urem i32 $0, " + to_string(divisor), {value},
                         [=](u32 a, u32, u32) { return a % divisor; });
}

Value add(Builder &builder, const Value &a, const Value &b) {
  return builder.compute("%. = add " + a.type() + " $0, $1", {a, b}, [](u32 a, u32 b, u32) { return a + b; });
}

Value test(Builder &builder, const Value &value) {
  Program &program = builder.program;
  const u32 bits = program.oneOf({1, 1, 3, 7}) << program.below(7);
  Value flag = builder.compute("%.a = and i32 $0, " + to_string(bits) + "\n%. = icmp eq i32 %.a, 0", {value},
                               [=](u32 a, u32, u32) { return (a & bits) == 0; });
  flag.bits = 1;
  return flag;
}

Value mix(Builder &builder, const Value &a, const Value &b) {
  Program &program = builder.program;
  const Operation &operation = program.among(Operations);
  const Value constant = program.constant(program.oneIn(4) ? program.below(64) : program.random());
  return builder.compute(operation.lines, {a, b, constant}, operation.meaning);
}

void store(Builder &builder, unsigned row) {
  const Value hash = builder.hash;
  builder.emit("%.p = getelementptr inbounds [" + to_string(WorkItems) + " x i32], ptr addrspace(1) %out, i32 " +
                   to_string(row) + ", i32 $0\nstore i32 $1, ptr addrspace(1) %.p",
               builder.newValue(), {builder.item, hash});
  builder.step([=](State &state) {
    state.forActive([&](unsigned item) { state.output[row * WorkItems + item] = state(hash)[item]; });
  });
}

void writeArithmetic(Builder &builder) {
  const bool isUniform = builder.program.oneIn(3);
  auto operand = [&] { return isUniform ? builder.pickUniform() : builder.pick(); };
  const Value first = operand();
  builder.keep(builder.program.oneIn(4) ? load(builder, first, 1) : mix(builder, first, operand()));
}

void writeVectors(Builder &builder) {
  Program &program = builder.program;
  const unsigned width = program.oneOf({2, 2, 3, 4, 4, 8});
  Value vector = builder.pickLike({.width = width});
  if (vector.name.empty()) builder.keep(vector = load(builder, builder.pick(), width));
  const Value other = builder.pickLike(vector), scalar = builder.pick();
  const Value index =
      program.oneIn(2) ? program.constant(program.below(width)) : remainder(builder, builder.pick(), width);
  switch (program.below(6)) {
  case 0: return builder.keep(add(builder, vector, other));
  case 1: return builder.keep(insert(builder, vector, scalar, index));
  case 2: return builder.keep(extract(builder, vector, index));
  case 3: return builder.keep(multiplyAdd(builder, vector, other));
  default: return builder.keep(shuffle(builder, vector, other));
  }
}

} // namespace regwave::fuzz
