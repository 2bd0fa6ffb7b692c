// Kernels for the tests that call the runtime directly.
#include "kernels/device_code.h"

extern "C" {

__device__ int bias = 7;

/// The arguments have padding between them.
__global__ __launch_bounds__(128) void affine(char shift, int *values, short factor) {
  values[globalIndex()] = values[globalIndex()] * factor + shift + bias;
}

__global__ void reverseThroughLds(int *values) {
  __shared__ int staged[4096];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}
}
