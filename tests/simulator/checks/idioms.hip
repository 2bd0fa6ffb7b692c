// Ways in which kernels share data or leave values unwritten. A name that starts with a check's must give a finding of
// that check, and the others none. Each runs as 4 workgroups of 128, on a zeroed buffer of 4096 words.
#include "kernels/device_code.h"

#define KERNEL(name) extern "C" __global__ __launch_bounds__(128) void name(unsigned *data)
#define ATOMIC(operation, ...) __hip_atomic_##operation(__VA_ARGS__, __HIP_MEMORY_SCOPE_AGENT)

template <bool First, bool Second> static __device__ void exchangeTwice(unsigned *data) {
  __shared__ unsigned tile[128];
  tile[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned round = 0; round < 2 + data[4095]; ++round) {
    tile[threadIdx.x] = threadIdx.x + round + 1;
    if (First) __syncthreads();
    data[globalIndex()] += tile[threadIdx.x ^ 64];
    if (Second) __syncthreads();
  }
}
KERNEL(exchange) { exchangeTwice<true, true>(data); }
KERNEL(race_after_write) { exchangeTwice<false, true>(data); }
KERNEL(race_after_read) { exchangeTwice<true, false>(data); }

KERNEL(within_a_wave) {
  __shared__ volatile unsigned tile[128];
  tile[threadIdx.x] = threadIdx.x;
  data[globalIndex()] = tile[threadIdx.x ^ 16];
}

KERNEL(same_value) { data[0] = 7; }
KERNEL(race_of_lanes) { data[globalIndex() / 2] = threadIdx.x; }
KERNEL(race_of_workgroups) { data[threadIdx.x] += 1; }
KERNEL(neighbouring_bytes) { reinterpret_cast<char *>(data)[4 * threadIdx.x + blockIdx.x] = blockIdx.x + 1; }
KERNEL(atomics) { ATOMIC(fetch_add, data + threadIdx.x % 3, 1, __ATOMIC_RELAXED); }

KERNEL(compare_and_swap) {
  for (unsigned old = *data;
       !ATOMIC(compare_exchange_weak, data, &old, 3 * old + 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
  }
}

KERNEL(compare_and_swap_beside_atomic) {
  ATOMIC(fetch_add, data, 1, __ATOMIC_RELAXED);
  for (unsigned old = data[threadIdx.x % 2];
       !ATOMIC(compare_exchange_weak, data + threadIdx.x % 2, &old, old + 3, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
  }
}
KERNEL(race_of_load_before_other_compare_and_swap) {
  ATOMIC(fetch_add, data, 1, __ATOMIC_RELAXED);
  unsigned old = data[threadIdx.x % 2];
  ATOMIC(compare_exchange_weak, data + 2 + globalIndex(), &old, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}
KERNEL(race_of_load_and_atomic) {
  ATOMIC(fetch_add, data, 1, __ATOMIC_RELAXED);
  data[2 + globalIndex()] = data[threadIdx.x % 2];
}

template <bool Waits> static __device__ void histogram(unsigned *data) {
  __shared__ unsigned bins[128];
  bins[threadIdx.x] = 0;
  __syncthreads();
  ATOMIC(fetch_add, bins + threadIdx.x * 5 % 128, 1, __ATOMIC_RELAXED);
  if (Waits) __syncthreads();
  data[globalIndex()] = bins[threadIdx.x];
}
KERNEL(counted) { histogram<true>(data); }
KERNEL(race_with_atomics) { histogram<false>(data); }

/// Each workgroup hands a value to the one before, which has started earlier and so has to wait.
template <int Release> static __device__ void handOver(unsigned *data) {
  unsigned *flags = data + 64;
  if (threadIdx.x != 0) return;
  while (blockIdx.x < 3 && !ATOMIC(load, flags + blockIdx.x + 1, __ATOMIC_ACQUIRE)) __builtin_amdgcn_s_sleep(1);
  data[blockIdx.x] = data[blockIdx.x + 1] + 1;
  ATOMIC(store, flags + blockIdx.x, 1, Release);
}
KERNEL(released) { handOver<__ATOMIC_RELEASE>(data); }
KERNEL(race_without_release) { handOver<__ATOMIC_RELAXED>(data); }

KERNEL(last_workgroup_sums) {
  __shared__ bool isLast;
  data[globalIndex()] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x == 0) {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
    isLast = ATOMIC(fetch_add, data + 1024, 1, __ATOMIC_RELAXED) == 3;
  }
  __syncthreads();
  if (isLast) data[2048 + threadIdx.x] = data[threadIdx.x] + data[threadIdx.x + 128] + data[threadIdx.x + 256];
}

KERNEL(lock) {
  if (threadIdx.x % 64 != 0) return;
  while (ATOMIC(exchange, data, 1, __ATOMIC_ACQUIRE)) {
  }
  data[1] += 1;
  ATOMIC(store, data, 0, __ATOMIC_RELEASE);
}

KERNEL(padded_struct) {
  struct Padded {
    char tag;
    short small;
    int medium;
    char flag;
    double large;
  } value;
  value.tag = threadIdx.x, value.small = 2, value.medium = 3, value.flag = 4, value.large = 5;
  reinterpret_cast<Padded *>(data)[globalIndex()] = value;
}

template <unsigned Written> static __device__ unsigned fromLds() {
  __shared__ unsigned tile[128];
  if (threadIdx.x < Written) tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  return tile[127 - threadIdx.x];
}
KERNEL(unused_lds) {
  const unsigned value = fromLds<100>();
  data[globalIndex()] = threadIdx.x >= 28 ? value : 0;
}
KERNEL(uninit_lds) { data[globalIndex()] = 2 * fromLds<127>(); }
KERNEL(uninit_address) { data[globalIndex()] = data[2048 + fromLds<127>() % 8]; }
KERNEL(uninit_branch) {
  if (fromLds<127>() == 12345) data[globalIndex()] = 1;
}

/// Sets each half of a word as LLVM does in an array that it keeps in registers: x ^ ((x ^ y) & mask).
template <unsigned Halves> static __device__ unsigned mergedByXor(unsigned value) {
  __shared__ volatile unsigned unwritten[128];
  unsigned word = unwritten[threadIdx.x], difference;
  for (unsigned half = 0; half < Halves; ++half)
    asm("v_xor_b32 %1, %0, %2\n v_and_b32 %1, %3, %1\n v_xor_b32 %0, %0, %1"
        : "+v"(word), "=&v"(difference)
        : "v"(value), "v"(0xffff0000 >> 16 * half));
  return word;
}
KERNEL(merged_by_xor) { data[globalIndex()] = mergedByXor<2>(threadIdx.x); }
KERNEL(uninit_half_merged_by_xor) { data[globalIndex()] = mergedByXor<1>(threadIdx.x); }

KERNEL(uninit_array) {
  unsigned values[200];
  for (unsigned i = 0; i < 199 + data[4095]; ++i) values[i] = i;
  data[globalIndex()] = values[threadIdx.x + 72];
}
