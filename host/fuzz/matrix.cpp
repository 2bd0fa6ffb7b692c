// Chains of matrix products on signed bytes, which are exact.
//
// In every shape a lane holds part of one row of A and of one column of B, both numbered lane % size, and both for the
// same stretch of k. So only the layout of the result differs. It is that of AMD's Matrix Instruction Calculator.
#include "host/fuzz/statements.h"

namespace regwave::fuzz {
namespace {

using std::to_string;

struct Shape {
  enum Kind { Mfma, Sparse, Wmma };

  const char *name;
  Kind kind;
  unsigned size;   ///< Rows and columns.
  unsigned groups; ///< Of `size` lanes, each with its own stretch of k. Any further lanes must repeat the first.
  unsigned dwords; ///< Of B in each lane.
  unsigned (*row)(unsigned group, unsigned element);
};

unsigned rowOfMfma16(unsigned group, unsigned element) { return 4 * group + element; }
unsigned rowOfMfma32(unsigned group, unsigned element) { return 8 * (element / 4) + 4 * group + element % 4; }

std::vector<Shape> shapesFor(const Gpu &gpu, unsigned waveSize) {
  constexpr const char *Wmma = "wmma.i32.16x16x16.iu8";
  switch (gpu.architecture) {
  case Architecture::Cdna2:
    return {{"mfma.i32.16x16x16i8", Shape::Mfma, 16, 4, 1, rowOfMfma16},
            {"mfma.i32.32x32x8i8", Shape::Mfma, 32, 2, 1, rowOfMfma32}};
  case Architecture::Cdna3:
  case Architecture::Cdna4:
    return {{"mfma.i32.16x16x32.i8", Shape::Mfma, 16, 4, 2, rowOfMfma16},
            {"mfma.i32.32x32x16.i8", Shape::Mfma, 32, 2, 2, rowOfMfma32},
            {"smfmac.i32.16x16x64.i8", Shape::Sparse, 16, 4, 4, rowOfMfma16}};
  case Architecture::Rdna3:
    if (waveSize == 32)
      return {{Wmma, Shape::Wmma, 16, 1, 4, [](unsigned group, unsigned i) { return 2 * i + group; }}};
    return {{Wmma, Shape::Wmma, 16, 1, 4, [](unsigned group, unsigned i) { return 4 * i + group; }}};
  case Architecture::Rdna4:
    if (waveSize == 32)
      return {{Wmma, Shape::Wmma, 16, 2, 2, [](unsigned group, unsigned i) { return 8 * group + i; }}};
    return {{Wmma, Shape::Wmma, 16, 4, 1,
             [](unsigned group, unsigned i) { return 8 * (group % 2) + 4 * (group / 2) + i; }}};
  }
  return {};
}

/// For each four bytes of B, a nibble names the two that the next two bytes of a sparse A meet.
u32 sparsityPattern(Program &program) {
  u32 pattern = 0;
  for (unsigned nibble = 0; nibble < 4; ++nibble)
    pattern |= program.oneOf({0x4, 0x8, 0xc, 0x9, 0xd, 0xe}) << 4 * nibble;
  return pattern;
}

std::string linesOf(const Shape &shape, const Value &a, const Value &b, const Value &sum, u32 pattern) {
  const std::string call = "%. = call " + sum.type() + " @llvm.amdgcn." + shape.name + "(";
  if (shape.kind == Shape::Wmma)
    return call + "i1 true, " + a.typed() + ", i1 true, " + b.typed() + ", " + sum.typed() + ", i1 false)";
  const std::string rest = ", " + sum.typed() + ", i32 " + to_string(pattern) + ", i32 0, i32 0)";
  if (shape.kind == Shape::Sparse || shape.dwords == 1) return call + a.typed() + ", " + b.typed() + rest;
  return "%.a = bitcast " + a.typed() + " to i64\n%.b = bitcast " + b.typed() + " to i64\n" + call +
         "i64 %.a, i64 %.b" + rest;
}

Value multiply(Builder &builder, const Shape &shape, const Value &a, const Value &b, const Value &sum) {
  const u32 pattern = shape.kind == Shape::Sparse ? sparsityPattern(builder.program) : 0;
  const Value result = builder.newValue(sum.width);
  builder.emit(linesOf(shape, a, b, sum, pattern), result);
  builder.step([=](State &state) {
    auto byteOf = [&](const Value &value, unsigned item, unsigned index) {
      return static_cast<int8_t>(state(value, index / 4)[item] >> 8 * (index % 4));
    };
    state.assign(result, [&](unsigned item, unsigned element) {
      const unsigned row = shape.row(item % state.waveSize / shape.size, element), column = item % shape.size;
      u32 total = state(sum, element)[item];
      for (unsigned group = 0, first = state.firstOfWave(item); group < shape.groups; ++group, first += shape.size)
        for (unsigned k = 0; k < 4 * a.width; ++k)
          total +=
              byteOf(a, first + row, k) * byteOf(b, first + column, pattern ? 4 * (k / 2) + (pattern >> 2 * k & 3) : k);
      return total;
    });
  });
  return result;
}

} // namespace

void writeMatrixProduct(Builder &builder) {
  Program &program = builder.program;
  if (!builder.context.isWhole || builder.context.loopDepth > 1) return;
  const Shape shape = program.among(shapesFor(program.gpu, program.waveSize));
  const unsigned width = shape.size * shape.size / program.waveSize;
  if (program.vgprs < builder.context.markedDwords + 2 * width + 24) return;

  auto operand = [&](const Value &step, unsigned dwords) {
    const bool mustRepeat = shape.groups * shape.size < program.waveSize;
    return load(builder, mustRepeat ? add(builder, remainder(builder, builder.item, shape.size), step) : builder.pick(),
                dwords);
  };
  Loop loop = shortLoop(builder, /*isInvariant=*/true);
  for (unsigned count = 1 + program.below(width > 8 ? 2 : 3); count--;)
    loop.carried.push_back(load(builder, builder.item, width));
  const Values sums = repeat(builder, loop, [&](const Value &step, Values sums) {
    const Value a = operand(step, shape.kind == Shape::Sparse ? shape.dwords / 2 : shape.dwords),
                b = operand(step, shape.dwords);
    for (Value &sum : sums) sum = multiply(builder, shape, a, b, sum);
    if (program.oneIn(3)) builder.keep(elementOf(builder, sums[0], program.below(width)));
    builder.writeStatements(1);
    if (program.oneIn(2)) sums[0] = multiply(builder, shape, a, b, sums[0]);
    return sums;
  });
  for (const Value &sum : sums) builder.keep(sum), program.linesLeft -= width;
}

} // namespace regwave::fuzz
