// Gives each instruction's lambda a function over 32-bit words. Nothing calls it: the build copies its bitcode out of
// the object file (translate/Bitcode.cmake), and the translator finds it there by name.
#pragma once

#include "simulator/formula.h"
#include "simulator/isa/values.h"

#include <typeinfo>

namespace regwave::sim {

/// How the type of a lambda's result divides into a value and a flag.
template <class R> struct ResultOf {
  using Value = R;
  static constexpr bool HasFlag = false, CanSaturate = false;
  template <bool> static Flagged<R> split(R result) { return {result, false}; }
};

template <> struct ResultOf<bool> {
  using Value = void;
  static constexpr bool HasFlag = true, CanSaturate = false;
  template <bool> static Flagged<u32> split(bool flag) { return {0, flag}; }
};

template <class T> struct ResultOf<Flagged<T>> {
  using Value = T;
  static constexpr bool HasFlag = true, CanSaturate = false;
  template <bool> static Flagged<T> split(Flagged<T> result) { return result; }
};

template <class T> struct ResultOf<Carried<T>> {
  using Value = T;
  static constexpr bool HasFlag = true, CanSaturate = true;
  template <bool Saturate> static Flagged<T> split(Carried<T> result) {
    return {Saturate ? result.saturated : result.value, result.flag};
  }
};

template <class T> struct ResultOf<Exact<T>> {
  using Value = T;
  static constexpr bool HasFlag = false, CanSaturate = true;
  template <bool Saturate> static Flagged<T> split(Exact<T> result) {
    return {Saturate ? result.saturated() : result.wrapped(), false};
  }
};

template <class R> constexpr ValueType resultTypeOf() {
  using Value = typename ResultOf<R>::Value;
  if constexpr (std::is_void_v<Value>)
    return ValueType::None;
  else
    return valueTypeOf<Value>();
}

template <class Lambda, bool Saturate> struct OnWords {
  [[gnu::used, gnu::flatten]] static void meaning(u32 a0, u32 a1, u32 b0, u32 b1, u32 c0, u32 c1, u32 d0, u32 d1,
                                                  u32 &low, u32 &high, u32 &flag) {
    const u64 sources[] = {a0 | u64{a1} << 32, b0 | u64{b1} << 32, c0 | u64{c1} << 32, d0 | u64{d1} << 32};
    SignatureOf<Lambda> *signature = nullptr;
    const auto result = call(sources, signature, positionsOf(signature));
    low = toBits(result.value), high = u64{toBits(result.value)} >> 32, flag = result.flag;
  }

  template <class R, class... A, size_t... I>
  [[gnu::always_inline]] static auto call(const u64 *sources, R (*)(A...), std::index_sequence<I...>) {
    [[clang::always_inline]] return ResultOf<R>::template split<Saturate>(Lambda{}(fromBits<A>(sources[I])...));
  }
};

/// `file` is the source file that is being compiled, since lambdas of two files may have the same name.
template <class Lambda, bool Saturate = false> Meaning meaningOf(const char *file) {
  return {file, typeid(OnWords<Lambda, Saturate>).name()};
}

/// The registers from `first` that hold a value of that type.
inline Terms registerTerms(Term::Kind kind, unsigned first, ValueType type) {
  return {Term{kind, first}, isWide(type) ? Term{kind, first + 1} : Term{}};
}

inline Terms constantTerms(u64 bits) {
  return {Term{.number = static_cast<u32>(bits)}, Term{.number = static_cast<u32>(bits >> 32)}};
}

} // namespace regwave::sim
