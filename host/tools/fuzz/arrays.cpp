// Private arrays, marked for registers or not. Each is filled before it is read, and every index is in range.
#include "host/tools/fuzz/statements.h"

#include <algorithm>

namespace regwave::fuzz {
namespace {

using std::to_string;

constexpr const char *Private = "ptr addrspace(5) ";

std::string typeOf(const Array &array) { return "i" + to_string(array.bits); }
u32 maskOf(const Array &array) { return ~u32{0} >> (32 - array.bits); }

std::string addressing(const Array &array) {
  return "%.p = getelementptr inbounds " + typeOf(array) + ", " + Private + array.name + ", i32 $0\n";
}

Value read(Builder &builder, const Array &array, const Value &index) {
  const Value result = builder.newValue();
  const std::string loading = " = load " + typeOf(array) + ", " + Private + "%.p";
  builder.emit(addressing(array) + (array.bits == 32
                                        ? "%." + loading
                                        : "%.e" + loading + "\n%. = zext " + typeOf(array) + " %.e to i32"),
               result, {index});
  builder.step([=](State &state) {
    state.assign(result, [&](unsigned item, unsigned) { return state.slots[array.slot + state(index)[item]][item]; });
  });
  return result;
}

void write(Builder &builder, const Array &array, const Value &index, const Value &value) {
  const std::string storing = array.bits == 32
                                  ? "store i32 $1"
                                  : "%.e = trunc i32 $1 to " + typeOf(array) + "\nstore " + typeOf(array) + " %.e";
  builder.emit(addressing(array) + storing + ", " + Private + "%.p", builder.newValue(), {index, value});
  builder.step([=](State &state) {
    state.forActive([&](unsigned item) {
      state.slots[array.slot + state(index)[item]][item] = state(value)[item] & maskOf(array);
    });
  });
}

void forEachElement(Builder &builder, const Array &array, const std::function<void(const Value &)> &visit) {
  repeat(builder, {builder.program.constant(array.count - 1)}, [&](const Value &index, const Values &) {
    visit(index);
    return Values{};
  });
}

void fill(Builder &builder, const Array &array) {
  const Value seed = builder.pick();
  if (builder.program.oneIn(2))
    return forEachElement(builder, array,
                          [&](const Value &index) { write(builder, array, index, add(builder, seed, index)); });
  builder.emit("%. = trunc i32 $0 to i8\ncall void @llvm.memset(" + (Private + array.name) + ", i8 %., i32 " +
                   to_string(array.count * array.bits / 8) + ", i1 false)",
               builder.newValue(), {seed});
  builder.step([=](State &state) {
    state.assign({.slot = array.slot, .width = array.count},
                 [&](unsigned item, unsigned) { return (state(seed)[item] & 255) * 0x01010101 & maskOf(array); });
  });
}

/// As Clang writes __attribute__((annotate("vgpr"))).
void mark(Builder &builder, const Array &array) {
  const std::string text = builder.program.symbol("mark"), pointer = "ptr addrspace(4) ";
  builder.program.definitions +=
      text + " = private addrspace(4) constant [5 x i8] c\"vgpr\\00\", section \"llvm.metadata\"\n";
  builder.emit("call void @llvm.var.annotation(" + (Private + array.name) + ", " + pointer + text + ", " + pointer +
               text + ", i32 0, " + pointer + "null)");
}

} // namespace

void writeArrayAccess(Builder &builder) {
  Program &program = builder.program;
  if (builder.context.arrays.empty()) return;
  const Array array = program.among(builder.context.arrays);
  const Value index = program.oneIn(5)
                          ? program.constant(program.below(array.count))
                          : remainder(builder, program.oneIn(2) ? builder.pickUniform() : builder.pick(), array.count);
  if (program.oneIn(2)) return builder.keep(read(builder, array, index));
  write(builder, array, index, builder.pick());
}

void writeArray(Builder &builder) {
  Program &program = builder.program;
  Context &context = builder.context;
  if (context.arrays.size() == 2 || context.loopDepth > 1 || context.depth > 3) return;
  // A marked array must leave room for the widest operands. Stock makes a tuple of any other of up to 32 dwords, even
  // if two of those cannot fit.
  const int room = static_cast<int>(std::min(program.vgprs, 128u) - context.markedDwords) - 40;
  const bool isMarked = room >= 4 && !program.oneIn(4);
  const unsigned dwords = isMarked ? 2 + program.below(std::min(room, 48) - 1)
                                   : program.oneOf({3u, 6u, program.vgprs < 128 ? 4u : 20u, 33u, 40u});
  const unsigned bits = program.oneOf({8, 16, 32, 32, 32}), count = dwords * 32 / bits - program.below(32 / bits);
  const Array array{builder.newValue().name, program.addSlots(count), count, bits};
  builder.allocas +=
      "  " + array.name + " = alloca [" + to_string(count) + " x " + typeOf(array) + "], align 4, addrspace(5)\n";

  builder.scope([&] {
    builder.emit("call void @llvm.lifetime.start(" + (Private + array.name) + ")");
    if (isMarked) mark(builder, array), context.markedDwords += dwords;
    context.arrays.push_back(array);
    fill(builder, array);
    writeArrayAccess(builder);
    builder.writeStatements(3);
    writeArrayAccess(builder);
    forEachElement(builder, array, [&](const Value &index) {
      builder.hash =
          builder.compute("%.m = mul i32 $0, 33\n%. = add i32 %.m, $1", {builder.hash, read(builder, array, index)},
                          [](u32 hash, u32 element, u32) { return hash * 33 + element; });
    });
    builder.emit("call void @llvm.lifetime.end(" + (Private + array.name) + ")");
  });
}

} // namespace regwave::fuzz
