// Shuffles and atomic addition for the 16-bit floating-point types and their pairs. As templates, they give way to a
// program's own definitions.
#pragma once

#include <hip/amd_detail/amd_device_functions.h>

#include <type_traits>

namespace __regwave {

/// Each type that takes part names the unsigned integer of its size as `Bits`.
template <class T> struct Short {};

template <class To, class From> __device__ To resized(From from) {
  To to{};
  __builtin_memcpy(static_cast<void *>(&to), &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

} // namespace __regwave

#define REGWAVE_SHUFFLE(name)                                                                                          \
  template <class T, class = typename __regwave::Short<T>::Bits>                                                       \
  __device__ T name(T value, int operand, int width = warpSize) {                                                      \
    return __regwave::resized<T>(name(__regwave::resized<int>(value), operand, width));                                \
  }
REGWAVE_SHUFFLE(__shfl)
REGWAVE_SHUFFLE(__shfl_up)
REGWAVE_SHUFFLE(__shfl_down)
REGWAVE_SHUFFLE(__shfl_xor)
#undef REGWAVE_SHUFFLE

template <class T, class Bits = typename __regwave::Short<T>::Bits>
__device__ T unsafeAtomicAdd(T *address, typename std::decay<T>::type value) {
  using __regwave::resized;
  Bits *word = reinterpret_cast<Bits *>(address), old = *word;
  while (!__hip_atomic_compare_exchange_weak(word, &old, resized<Bits>(resized<T>(old) + value), __ATOMIC_RELAXED,
                                             __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {
  }
  return resized<T>(old);
}
