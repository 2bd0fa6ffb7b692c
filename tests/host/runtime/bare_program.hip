// A program that declares the little of HIP that it uses, and so compiles in a fraction of a second.
#include "kernels/device_code.h"

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1) : x(x), y(1), z(1) {}
};

extern "C" {
int printf(const char *, ...);
int hipMallocManaged(void *, unsigned long, unsigned);
int hipDeviceSynchronize();
int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = nullptr);
}

__device__ int triple(int value);

#ifndef ONLY_MAIN
__device__ int factor = 3;
__device__ int triple(int value) { return factor * value; }
#endif

#ifndef ONLY_TRIPLE
#ifndef __amdgcn_target_id__
#define __amdgcn_target_id__ ""
#endif

__global__ void describe(int *values, char *target) {
  values[globalIndex()] = triple(globalIndex());
  __builtin_memcpy(target, __amdgcn_target_id__, sizeof __amdgcn_target_id__);
}

int main() {
  int *values;
  char *target;
  if (hipMallocManaged(&values, 600, 1) || hipMallocManaged(&target, 100, 1)) return 9;
  describe<<<3, 50>>>(values, target);
  if (hipDeviceSynchronize()) return 9;
  printf("%d %s", values[149], target);
}
#endif
