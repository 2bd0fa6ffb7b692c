// CHECK works in kernels and on the host. report prints the lines at which it failed.
#pragma once

#include <hip/hip_runtime.h>

__managed__ int failedOnDevice[512];
inline bool failedOnHost[512];

__device__ inline void noteFailure(int line) { atomicExch(&failedOnDevice[line], 1); }
__host__ inline void noteFailure(int line) { failedOnHost[line] = true; }

#define CHECK(...) ((__VA_ARGS__) ? void() : noteFailure(__LINE__))

inline int report() {
  int failures = 0;
  for (int line = 0; line < 512; ++line) {
    if (failedOnDevice[line]) failures += std::printf("line %d fails on the device\n", line);
    if (failedOnHost[line]) failures += std::printf("line %d fails on the host\n", line);
  }
  if (!failures) std::puts("passed");
  return failures != 0;
}
