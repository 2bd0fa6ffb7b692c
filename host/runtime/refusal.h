// How a HIP function fails: it throws a Refusal, which api() turns into its result.
#pragma once

#include <hip/hip_runtime_api.h>

namespace regwave::hip {

struct Refusal {
  hipError_t code;
};

inline void require(bool condition, hipError_t otherwise = hipErrorInvalidValue) {
  if (!condition) throw Refusal{otherwise};
}

/// What a caller's pointer points to, which must not be null.
template <class T> T &deref(T *pointer) {
  require(pointer);
  return *pointer;
}

inline uint64_t addressOf(const void *pointer) { return reinterpret_cast<uint64_t>(pointer); }
inline void *pointerTo(uint64_t address) { return reinterpret_cast<void *>(address); }

} // namespace regwave::hip
