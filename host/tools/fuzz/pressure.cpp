// Fills the register files. Kernels mostly get a small budget, so a few dozen values are enough to spill.
#include "host/tools/fuzz/statements.h"

#include <algorithm>

namespace regwave::fuzz {
namespace {

using std::to_string;

/// Each of these statements is long, so only a function's outer scopes get them.
bool hasRoom(const Builder &builder) { return builder.context.depth <= 2 && builder.context.markedDwords == 0; }

/// A loop that waits for memory, across which values are worth recomputing.
void writeChase(Builder &builder) {
  repeat(builder, shortLoop(builder, builder.program.oneIn(2)), [&](const Value &, const Values &) {
    builder.fold(load(builder, builder.hash, 1));
    builder.writeStatements(1);
    return Values{};
  });
}

} // namespace

void writeHeldLoads(Builder &builder) {
  if (!hasRoom(builder)) return;
  Program &program = builder.program;
  const bool isUniform = program.oneIn(2);
  const Value index = isUniform ? builder.pickUniform() : builder.item;
  // An instruction may need two tuples at once.
  const unsigned widest = program.vgprs < 48 ? 8 : 16;
  const unsigned total = builder.context.depth == 1 && program.vgprs <= 32 ? program.vgprs : 4 + program.below(24);
  for (unsigned dwords = 0; dwords < total; dwords += builder.context.live.back().width) {
    const Value held = load(builder, index, program.oneOf({4u, 8u, widest}));
    // An early use keeps the load from sinking to the late ones.
    builder.fold(elementOf(builder, held, program.below(held.width)));
    builder.keep(held);
    program.linesLeft -= held.width;
  }
}

void writeCheapValues(Builder &builder) {
  Program &program = builder.program;
  if (!hasRoom(builder) || builder.context.loopDepth > 0 || program.linesLeft < 40) return;
  builder.scope([&] {
    const Value a = builder.pick(), b = builder.item, uniform = builder.pickUniform();
    const unsigned count = std::min(program.vgprs, 64u) - 4 + program.below(12);
    for (unsigned i = 0; i < count; ++i) {
      const Value constant = program.constant(program.random());
      switch (program.below(12)) {
      case 0: builder.keep(mix(builder, a, b)); break;
      case 1: builder.keep(mix(builder, uniform, constant)); break;
      case 2: builder.keep(test(builder, a)); break;
      case 3: builder.keep(load(builder, constant, 1)); break;
      default:
        builder.keep(
            builder.compute("%. = mul i32 $0, $1", {i % 2 ? a : b, constant}, [](u32 x, u32 k, u32) { return x * k; }));
      }
      builder.fold(builder.context.live.back());
    }
    writeChase(builder);
  });
}

/// A scalar that lives across a clobber of the SGPRs must go to a lane of a VGPR, as must any other that is live.
void writeScalarSpill(Builder &builder) {
  Program &program = builder.program;
  if (program.limitsSgprs || program.clobbersLeft-- <= 0) return;
  const Value number = program.constant(program.random()), scalar = builder.newValue(1, /*isUniform=*/true);
  // The compiler makes the move, since on RDNA4 it guards only its own writes against hazards.
  builder.emit("%. = call i32 asm sideeffect \"\", \"=s,0\"(i32 " + number.name + ")", scalar);
  builder.step([=](State &state) { state.copy({scalar}, {number}); });
  // The stack, frame and base pointers are s32 to s34.
  std::string clobbers = "~{vcc},~{s35},~{s[100:101]}";
  const unsigned spared = program.oneIn(2) ? 16 * program.below(6) : 128;
  for (const unsigned first : {0, 16, 36, 52, 68, 84})
    if (first / 16 != spared / 16) clobbers += ",~{s[" + to_string(first) + ":" + to_string(first + 15) + "]}";
  builder.emit("call void asm sideeffect \"\", \"" + clobbers + "\"()");
  builder.keep(scalar);
}

} // namespace regwave::fuzz
