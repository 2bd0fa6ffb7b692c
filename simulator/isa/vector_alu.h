// Turns a lambda over one lane's values into a vector instruction:
//
//   vector(set, "v_and_b32", [](u32 a, u32 b) { return a & b; });
//
// The lambda's types say how operands are read and where the result goes (see values.h); a bool is a bit of a lane
// mask. Only the loop over lanes is made for each lambda. Operand fetch, modifiers, EXEC, DPP, SDWA and the
// floating-point mode are the same for all, and live in vector_operation.cpp.
#pragma once

#include "simulator/isa/instruction_set.h"
#include "simulator/isa/values.h"

namespace regwave::sim {

constexpr unsigned MaxSources = 4;

/// A 64-bit value has two rows. A result may be the same row as a source.
struct LaneRows {
  std::array<std::array<const Row *, 2>, MaxSources> sources;
  std::array<Row *, 2> result;
  Row *flags;
  unsigned lanes; ///< 32 or 64.
};

using LaneLoop = void (*)(const LaneRows &);

struct LaneFunction {
  LaneLoop loop;
  LaneLoop saturatingLoop; ///< Null unless the result is Exact or Carried.
  ValueType result;
  bool hasFlag;
  std::array<ValueType, MaxSources> sources;
};

/// The ways in which an encoding departs from "destination, then one operand for each parameter".
enum Form : unsigned {
  Plain = 0,
  Accumulates = 1 << 0,    ///< The destination is the last source too.
  KeepsOtherHalf = 1 << 1, ///< A 16-bit result leaves the rest of its register alone, instead of clearing it.
  HighHalf = 1 << 2,       ///< A 16-bit result goes to the high half.
  ImplicitVcc = 1 << 3,    ///< The mask source is VCC, where assembly leaves it out.
  WritesExec = 1 << 4,     ///< The flag goes to EXEC too.
  Packed = 1 << 5,         ///< The function is applied to the low and to the high parts of its operands.
  Mixed = 1 << 6,          ///< op_sel_hi says which float sources are stored as halves.
  SelectsByte = 1 << 7,    ///< op_sel says which byte of the destination takes the result.
  IgnoresClamp = 1 << 8,
  KeepsDenormals = 1 << 9,     ///< Its sources are never flushed.
  SelectsDwords = 1 << 10,     ///< op_sel says which dword of a register pair each source is.
  OnlyExec = 1 << 11,          ///< The flag goes to EXEC alone, which assembly leaves out.
  RoundsToNearest = 1 << 12,   ///< Whatever the mode.
  SelectsHalves = 1 << 13,     ///< op_sel and op_sel_hi say which half of a source each of its two elements is.
  RepeatsConstants = 1 << 14,  ///< An inline constant fills both halves of the first two sources.
  HasAbsoluteAddend = 1 << 15, ///< neg_hi takes the magnitude of the last source.
};

namespace detail {

template <class R> struct ResultOf {
  static constexpr ValueType Type = valueTypeOf<R>();
  static constexpr bool HasFlag = false, CanSaturate = false;
  template <bool> static void store(const LaneRows &rows, unsigned lane, R result) {
    (*rows.result[0])[lane] = toBits(result);
    if constexpr (sizeof(R) == 8) (*rows.result[1])[lane] = toBits(result) >> 32;
  }
};

template <> struct ResultOf<bool> {
  static constexpr ValueType Type = ValueType::None;
  static constexpr bool HasFlag = true, CanSaturate = false;
  template <bool> static void store(const LaneRows &rows, unsigned lane, bool flag) {
    (*rows.flags)[lane] = -static_cast<u32>(flag);
  }
};

template <class T> struct ResultOf<Flagged<T>> {
  static constexpr ValueType Type = valueTypeOf<T>();
  static constexpr bool HasFlag = true, CanSaturate = false;
  template <bool> static void store(const LaneRows &rows, unsigned lane, Flagged<T> result) {
    ResultOf<T>::template store<false>(rows, lane, result.value);
    ResultOf<bool>::store<false>(rows, lane, result.flag);
  }
};

template <class T> struct ResultOf<Carried<T>> {
  static constexpr ValueType Type = valueTypeOf<T>();
  static constexpr bool HasFlag = true, CanSaturate = true;
  template <bool Saturate> static void store(const LaneRows &rows, unsigned lane, Carried<T> result) {
    ResultOf<Flagged<T>>::template store<false>(rows, lane, {Saturate ? result.saturated : result.value, result.flag});
  }
};

template <class T> struct ResultOf<Exact<T>> {
  static constexpr ValueType Type = valueTypeOf<T>();
  static constexpr bool HasFlag = false, CanSaturate = true;
  template <bool Saturate> static void store(const LaneRows &rows, unsigned lane, Exact<T> result) {
    ResultOf<T>::template store<false>(rows, lane, Saturate ? result.saturated() : result.wrapped());
  }
};

template <class T> T loadLane(const std::array<const Row *, 2> &rows, unsigned lane) {
  if constexpr (sizeof(T) == 8)
    return fromBits<T>((*rows[0])[lane] | u64{(*rows[1])[lane]} << 32);
  else
    return fromBits<T>((*rows[0])[lane]);
}

template <class Meaning, class Signature, class Positions = void> struct Lanes;

template <class Meaning, class R, class... A>
struct Lanes<Meaning, R(A...), void> : Lanes<Meaning, R(A...), std::index_sequence_for<A...>> {};

template <class Meaning, class R, class... A, size_t... I> struct Lanes<Meaning, R(A...), std::index_sequence<I...>> {
  using Result = ResultOf<R>;

  template <bool Saturate> static void loop(const LaneRows &given) {
    const LaneRows rows = given;
    const size_t lanes = rows.lanes == 32 ? 32 : 64;
    // Rows are the same or apart, and a lane reads before it writes.
#pragma clang loop vectorize(assume_safety)
    for (size_t lane = 0; lane < lanes; ++lane) {
      [[clang::always_inline]] Result::template store<Saturate>(rows, lane,
                                                                Meaning{}(loadLane<A>(rows.sources[I], lane)...));
    }
  }

  static LaneFunction describe() {
    LaneFunction function{forHost<&loop<false>>(), nullptr, Result::Type, Result::HasFlag, {valueTypeOf<A>()...}};
    if constexpr (Result::CanSaturate) function.saturatingLoop = forHost<&loop<true>>();
    return function;
  }
};

} // namespace detail

void defineVector(InstructionSet &set, std::string_view mnemonic, const LaneFunction &function, unsigned form,
                  Traits traits);

constexpr Traits FullRate{Unit::Vector, 4}, QuarterRate{Unit::Vector, 16};
constexpr Traits Transcendental{Unit::Vector, 16, Accuracy::Approximate};
constexpr Traits FullRateApproximate{Unit::Vector, 4, Accuracy::Approximate};

template <class Meaning>
void vector(InstructionSet &set, std::string_view mnemonic, Meaning, unsigned form = Plain, Traits traits = FullRate) {
  defineVector(set, mnemonic, detail::Lanes<Meaning, SignatureOf<Meaning>>::describe(), form, traits);
}

} // namespace regwave::sim
