// Eight lanes as one of the host's vectors, for code that the compiler would not vectorise by itself.
#pragma once

#include "simulator/isa/values.h"

namespace regwave::sim {

template <class T, unsigned Count = StripLanes> using Vector [[gnu::vector_size(sizeof(T) * Count)]] = T;

template <class T> [[gnu::always_inline]] inline T readUnaligned(const void *from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T> [[gnu::always_inline]] inline void writeUnaligned(void *to, const T &value) {
  std::memcpy(to, &value, sizeof value);
}

template <class Strip> [[gnu::always_inline]] inline bool isAllZero(Strip strip) {
  return __builtin_reduce_or(strip) == 0;
}

} // namespace regwave::sim
