// The integer and conversion intrinsics that HIP 5.2 gets wrong.
#pragma once

#include <regwave/hip_5_2/directed_rounding.h>

#define REGWAVE_INTRINSIC __device__ REGWAVE_REPLACEMENT

// Its results are unsigned, so __ffs(0) - 1 is not negative.
REGWAVE_INTRINSIC int __ffs(int bits) { return __builtin_ffs(bits); }
REGWAVE_INTRINSIC int __ffs(unsigned bits) { return __builtin_ffs(bits); }
REGWAVE_INTRINSIC int __ffsll(long long bits) { return __builtin_ffsll(bits); }
REGWAVE_INTRINSIC int __ffsll(unsigned long long bits) { return __builtin_ffsll(bits); }

// It searches all 64 bits.
REGWAVE_INTRINSIC int __fns32(uint64_t bits, uint32_t start, int32_t count) {
  return __fns64(static_cast<uint32_t>(bits), start, count);
}

// Its signed averages are 0 or 1, and its unsigned ones lose the carry.
REGWAVE_INTRINSIC int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
REGWAVE_INTRINSIC int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
REGWAVE_INTRINSIC unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
REGWAVE_INTRINSIC unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }

// Its library promises the optimiser that the product fits in 32 bits.
REGWAVE_INTRINSIC int __mul24(int a, int b) {
  const auto low24 = [](unsigned bits) -> unsigned { return static_cast<int>(bits << 8) >> 8; };
  return low24(a) * low24(b);
}

// It takes its argument as signed.
REGWAVE_INTRINSIC double __uint2double_rn(int a) { return static_cast<unsigned>(a); }

// It rounds all of these to nearest.
REGWAVE_DIRECTED(REGWAVE_INTRINSIC float, __double2float, double, float, )
REGWAVE_DIRECTED(REGWAVE_INTRINSIC float, __int2float, int, float, )
REGWAVE_DIRECTED(REGWAVE_INTRINSIC float, __uint2float, unsigned, float, )
REGWAVE_DIRECTED(REGWAVE_INTRINSIC float, __ll2float, long long, float, )
REGWAVE_DIRECTED(REGWAVE_INTRINSIC float, __ull2float, unsigned long long, float, )
REGWAVE_DIRECTED(REGWAVE_INTRINSIC double, __ll2double, long long, double, )
REGWAVE_DIRECTED(REGWAVE_INTRINSIC double, __ull2double, unsigned long long, double, )

#undef REGWAVE_INTRINSIC
