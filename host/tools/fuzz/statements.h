// What kernels are made of. A statement does nothing where it would be undefined, or could not be compiled.
#pragma once

#include "host/tools/fuzz/builder.h"

namespace regwave::fuzz {

/// Operations whose result does not depend on the order, as `atomicrmw` names them.
inline constexpr std::pair<const char *, u32 (*)(u32, u32)> Reductions[] = {
    {"add", [](u32 a, u32 b) { return a + b; }},
    {"xor", [](u32 a, u32 b) { return a ^ b; }},
    {"or", [](u32 a, u32 b) { return a | b; }},
    {"umax", [](u32 a, u32 b) { return a > b ? a : b; }},
    {"min", [](u32 a, u32 b) { return int32_t(a) < int32_t(b) ? a : b; }},
};

// values.cpp
Value elementOf(Builder &builder, const Value &vector, unsigned index);
/// A vector of elements from `a` and `b`, which have one format.
Value rearranged(Builder &builder, const Value &a, const Value &b);
/// `width` dwords of the input, from a place that `index` decides.
Value load(Builder &builder, const Value &index, unsigned width);
Value remainder(Builder &builder, const Value &value, u32 divisor);
Value add(Builder &builder, const Value &a, const Value &b);
/// An i1 that depends on `value`.
Value test(Builder &builder, const Value &value);
/// Any of the operations on scalars.
Value mix(Builder &builder, const Value &a, const Value &b);
void store(Builder &builder, unsigned row);

void writeArithmetic(Builder &builder);
void writeVectors(Builder &builder);

// stores.cpp
void writeStore(Builder &builder);

// control_flow.cpp
struct Loop {
  Value last; ///< The counter's value in the last trip.
  bool isInvariant = true;
  bool mayBreak = false;
  Values carried{};
};
/// `body` takes the counter and the carried values, and returns their next values. Returns their last ones.
Values repeat(Builder &builder, const Loop &loop, const std::function<Values(const Value &, const Values &)> &body);
/// A loop of one to four trips.
Loop shortLoop(Builder &builder, bool isInvariant);

void writeBranch(Builder &builder);
void writeLoop(Builder &builder);
/// A result that only some lanes use, under a branch. That invites the compiler to compute it there.
void writeGuardedUse(Builder &builder);

// integers.cpp
void writeIntegers(Builder &builder);
void writeDivision(Builder &builder);
void writeMultiplyAdd(Builder &builder);
void writeCarries(Builder &builder);
void writeBitLogic(Builder &builder);
void writeBytes(Builder &builder);

// floats.cpp
void writeFloats(Builder &builder);
void writeFloatChoice(Builder &builder);

// pressure.cpp
void writeHeldLoads(Builder &builder);
void writeCheapValues(Builder &builder);
void writeScalarSpill(Builder &builder);

// arrays.cpp
void writeArray(Builder &builder);
void writeArrayAccess(Builder &builder);

// calls.cpp
void writeCall(Builder &builder);

// cross_lane.cpp
void writeCrossLane(Builder &builder);
void writeWholeWave(Builder &builder);

// lds.cpp
void writeLdsExchange(Builder &builder);
void writeLdsLoop(Builder &builder);

// matrix.cpp
void writeMatrixProduct(Builder &builder);
/// Without a loop.
void writeOneProduct(Builder &builder);

} // namespace regwave::fuzz
