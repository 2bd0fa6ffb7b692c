// Shuffles and atomic addition for the 16-bit floating-point types and their pairs. As templates, they give way to a
// program's own definitions.
#pragma once

#include <hip/amd_detail/amd_device_functions.h>

#include <type_traits>

namespace __regwave {

/// Each type that takes part names the unsigned integer of its size as `Bits`.
template <class T> struct Short {};

} // namespace __regwave

#define REGWAVE_FOR_SHORT_TYPES template <class T, class = typename __regwave::Short<T>::Bits>
REGWAVE_SHUFFLES(REGWAVE_FOR_SHORT_TYPES, T)
#undef REGWAVE_FOR_SHORT_TYPES

template <class T, class Bits = typename __regwave::Short<T>::Bits>
__device__ T unsafeAtomicAdd(T *address, typename std::decay<T>::type value) {
  Bits *word = reinterpret_cast<Bits *>(address),
       old = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  while (!__hip_atomic_compare_exchange_weak(word, &old, __builtin_bit_cast(Bits, __builtin_bit_cast(T, old) + value),
                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {
  }
  return __builtin_bit_cast(T, old);
}
