// The warp functions that take a mask of lanes, which HIP gained in ROCm 6.2 and 7.0.
//
// Older programs often define these names themselves. Templates give way to such functions, and the parentheses
// around each name keep such macros off it.
#pragma once

#ifndef HIP_DISABLE_WARP_SYNC_BUILTINS

template <class = void> __device__ unsigned long long(__activemask)() { return __ballot(1); }

template <class Mask = unsigned long long> __device__ void(__syncwarp)(Mask = 0) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <class Mask> __device__ unsigned long long(__ballot_sync)(Mask mask, int predicate) {
  return __ballot(predicate) & mask;
}

template <class Mask> __device__ int(__any_sync)(Mask mask, int predicate) { return (__ballot(predicate) & mask) != 0; }
template <class Mask> __device__ int(__all_sync)(Mask mask, int predicate) { return !(__ballot(!predicate) & mask); }

#define REGWAVE_SHUFFLE(name)                                                                                          \
  template <class Mask, class T>                                                                                       \
  __device__ T(name##_sync)(Mask, REGWAVE_MAYBE_UNDEFINED T value, int operand, int width = warpSize) {                \
    return name(value, operand, width);                                                                                \
  }
REGWAVE_SHUFFLE(__shfl)
REGWAVE_SHUFFLE(__shfl_up)
REGWAVE_SHUFFLE(__shfl_down)
REGWAVE_SHUFFLE(__shfl_xor)
#undef REGWAVE_SHUFFLE

/// Lanes may hold different masks, so all of them walk all active lanes: a lane that had left could not be read.
template <class T, class Visit> __device__ void __regwave_visit_lanes(uint64_t mask, T value, Visit visit) {
  for (uint64_t rest = __ballot(1); rest; rest &= rest - 1) {
    const unsigned lane = __builtin_ctzll(rest);
    const T other = __shfl(value, lane);
    if (mask >> lane & 1) visit(lane, other);
  }
}

template <class Mask, class T> __device__ unsigned long long(__match_any_sync)(Mask mask, T value) {
  unsigned long long same = 0;
  __regwave_visit_lanes(
      mask, value, [&](unsigned lane, T other) { same |= uint64_t{value == other || lane == __lane_id()} << lane; });
  return same;
}

template <class Mask, class T> __device__ unsigned long long(__match_all_sync)(Mask mask, T value, int *matched) {
  const unsigned long long lanes = __ballot(1) & mask;
  *matched = (__match_any_sync)(mask, value) == lanes;
  return *matched ? lanes : 0;
}

template <class T> __device__ unsigned long long(__match_any)(T value) { return (__match_any_sync)(~0ull, value); }

template <class T> __device__ unsigned long long(__match_all)(T value, int *matched) {
  return (__match_all_sync)(~0ull, value, matched);
}

// All lanes combine the values in one order, so that they round alike.
#define REGWAVE_REDUCTION(name, combined)                                                                              \
  template <class Mask, class T> __device__ T(__reduce_##name##_sync)(Mask mask, T a) {                                \
    const unsigned first = __builtin_ctzll(__ballot(1) & mask);                                                        \
    __regwave_visit_lanes(mask, a, [&](unsigned lane, T b) { a = lane == first ? b : T(combined); });                  \
    return a;                                                                                                          \
  }
REGWAVE_REDUCTION(add, a + b)
REGWAVE_REDUCTION(min, b < a ? b : a)
REGWAVE_REDUCTION(max, a < b ? b : a)
REGWAVE_REDUCTION(and, (a & b))
REGWAVE_REDUCTION(or, a | b)
REGWAVE_REDUCTION(xor, a ^ b)
#undef REGWAVE_REDUCTION

#endif
