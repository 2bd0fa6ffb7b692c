// Operations between lanes. Those that name a lane appear only where all lanes are active, or in whole-wave mode.
#include "host/fuzz/statements.h"

namespace regwave::fuzz {
namespace {

using std::to_string;
using Meaning = std::function<u32(const State &, unsigned item)>;

constexpr unsigned RowLanes = 16;

void keep(Builder &builder, const std::string &lines, const Values &operands, bool isUniform, Meaning meaning) {
  const Value result = builder.newValue(1, isUniform);
  builder.emit(lines, result, operands);
  builder.step([result, meaning = std::move(meaning)](State &state) {
    state.assign(result, [&](unsigned item, unsigned) { return meaning(state, item); });
  });
  builder.keep(result);
}

/// Lanes that the shift leaves without a source get `old`.
std::string rowShift(const std::string &old, const std::string &value, unsigned lanes) {
  return "call i32 @llvm.amdgcn.update.dpp.i32(i32 " + old + ", i32 " + value + ", i32 " + to_string(0x110 + lanes) +
         ", i32 15, i32 15, i1 false)";
}

void writeReadFirstLane(Builder &builder, const Value &value) {
  keep(builder, "%. = call i32 @llvm.amdgcn.readfirstlane.i32(i32 $0)", {value}, true,
       [=](const State &state, unsigned item) {
         unsigned first = state.firstOfWave(item);
         while (!state.active[first]) ++first;
         return state(value)[first];
       });
}

void writeBallot(Builder &builder, const Value &value) {
  const Value flag = test(builder, value);
  keep(builder,
       builder.program.waveSize == 32 ? "%. = call i32 @llvm.amdgcn.ballot.i32(i1 $0)"
                                      : "%.b = call i64 @llvm.amdgcn.ballot.i64(i1 $0)\n%.h = lshr i64 %.b, 32\n"
                                        "%.s = add i64 %.b, %.h\n%. = trunc i64 %.s to i32",
       {flag}, true, [=](const State &state, unsigned item) {
         u32 sum = 0;
         for (unsigned lane = 0, first = state.firstOfWave(item); lane < state.waveSize; ++lane)
           if (state.active[first + lane]) sum += state(flag)[first + lane] << lane % 32;
         return sum;
       });
}

void writeReadLane(Builder &builder, const Value &value) {
  const Value lane = remainder(builder, builder.program.among(builder.context.invariants), builder.program.waveSize);
  keep(builder, "%. = call i32 @llvm.amdgcn.readlane.i32(i32 $0, i32 $1)", {value, lane}, true,
       [=](const State &state, unsigned item) { return state(value)[state.firstOfWave(item) + state(lane)[item]]; });
}

/// Within each half of the wave, because RDNA's wave64 reaches no further.
void writePermute(Builder &builder, const Value &value) {
  const Value distance = builder.pick();
  keep(builder,
       "%.d = and i32 $1, 31\n%.x = xor i32 $2, %.d\n%.l = and i32 %.x, " + to_string(builder.program.waveSize - 1) +
           "\n%.a = shl i32 %.l, 2\n%. = call i32 @llvm.amdgcn.ds.bpermute(i32 %.a, i32 $0)",
       {value, distance, builder.item}, false,
       [=](const State &state, unsigned item) { return state(value)[item ^ state(distance)[item] % 32]; });
}

void writeRowShift(Builder &builder, const Value &value) {
  const Value old = builder.pick();
  const unsigned lanes = 1 + builder.program.below(RowLanes - 1);
  keep(builder, "%. = " + rowShift("$1", "$0", lanes), {value, old}, false, [=](const State &state, unsigned item) {
    return item % RowLanes < lanes ? state(old)[item] : state(value)[item - lanes];
  });
}

} // namespace

void writeCrossLane(Builder &builder) {
  constexpr void (*Kinds[])(Builder &, const Value &) = {writeReadFirstLane, writeBallot, writeReadLane, writePermute,
                                                         writeRowShift};
  const Value value = builder.pick();
  Kinds[builder.program.below(builder.context.isWhole ? std::size(Kinds) : 2)](builder, value);
}

/// A sum over the lanes below in each row, to which inactive lanes give a constant.
void writeWholeWave(Builder &builder) {
  const Value value = builder.pick();
  const unsigned steps = 1 + builder.program.below(3), inactive = builder.program.below(100);
  std::string lines = "%.s0 = call i32 @llvm.amdgcn.set.inactive.i32(i32 $0, i32 " + to_string(inactive) + ")\n";
  for (unsigned step = 0; step < steps; ++step) {
    const std::string sum = "%.s" + to_string(step);
    lines += sum + "d = " + rowShift("0", sum, 1 << step) + "\n%.s" + to_string(step + 1) + " = add i32 " + sum + ", " +
             sum + "d\n";
  }
  lines += "%. = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %.s" + to_string(steps) + ")";
  keep(builder, lines, {value}, false, [=](const State &state, unsigned item) {
    u32 sum = 0;
    for (unsigned back = 0; back < 1u << steps && back <= item % RowLanes; ++back)
      sum += state.active[item - back] ? state(value)[item - back] : inactive;
    return sum;
  });
}

} // namespace regwave::fuzz
