// What each atomic operation stores, for every kind of memory.
#pragma once

#include "simulator/isa/floats.h"
#include "simulator/isa/transfer.h"

namespace regwave::sim::atomic {

template <class T, auto Change> u64 onBits(u64 old, u64 data, u64 second) {
  if constexpr (std::is_invocable_v<decltype(Change), T, T>)
    return toBits<T>(Change(fromBits<T>(old), fromBits<T>(data)));
  else
    return toBits<T>(Change(fromBits<T>(old), fromBits<T>(data), fromBits<T>(second)));
}

template <class T> constexpr auto exchanged = [](T, T data) { return data; };
template <class T>
constexpr auto swappedIfEqual = [](T old, T data, T expected) { return old == expected ? data : old; };
template <class T> constexpr auto sum = [](T old, T data) { return old + data; };
template <class T> constexpr auto difference = [](T old, T data) { return old - data; };
template <class T> constexpr auto reversedDifference = [](T old, T data) { return data - old; };
template <class T> constexpr auto smaller = [](T old, T data) { return std::min(old, data); };
template <class T> constexpr auto larger = [](T old, T data) { return std::max(old, data); };
template <class T> constexpr auto bitAnd = [](T old, T data) { return old & data; };
template <class T> constexpr auto bitOr = [](T old, T data) { return old | data; };
template <class T> constexpr auto bitXor = [](T old, T data) { return old ^ data; };
template <class T> constexpr auto maskedOr = [](T old, T clear, T set) { return (old & ~clear) | set; };
template <class T> constexpr auto incremented = [](T old, T limit) -> T { return old >= limit ? 0 : old + 1; };
template <class T>
constexpr auto decremented = [](T old, T limit) -> T { return old == 0 || old > limit ? limit : old - 1; };
constexpr auto clampedDifference = [](u32 old, u32 data) { return old >= data ? old - data : 0; };
constexpr auto differenceIfEnough = [](u32 old, u32 data) { return old >= data ? old - data : old; };
template <class T> constexpr auto smallerFloat = [](T old, T data) { return extreme<false>(old, data, true); };
template <class T> constexpr auto largerFloat = [](T old, T data) { return extreme<true>(old, data, true); };

/// On gfx90a the L2 cache's single-precision adder has no denormal inputs, whatever the wave's mode.
constexpr auto flushedSum = [](f32 old, f32 data) { return flushed(old) + flushed(data); };

constexpr auto sumOfHalves = [](HalfPair old, HalfPair data) {
  return HalfPair{old.low + data.low, old.high + data.high};
};
constexpr auto sumOfBfloats = [](u32 old, u32 data) {
  return toBfloat(fromBfloat(old) + fromBfloat(data)) | u32{toBfloat(fromBfloat(old >> 16) + fromBfloat(data >> 16))}
                                                            << 16;
};

template <class T, auto Change> constexpr Transfer of() {
  return {.kind = AccessKind::Atomic, .bytes = sizeof(T), .update = onBits<T, Change>};
}

} // namespace regwave::sim::atomic
