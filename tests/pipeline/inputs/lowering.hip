// What the headers decide about the machine code. It is built as PyTorch's sources are, without implicit halves.
#define __HIP_NO_HALF_CONVERSIONS__
#define __HIP_NO_HALF_OPERATORS__
#include <hip/hip_fp16.h> // Ahead of hip_runtime.h, as many programs have it.

#include <hip/hip_fp8.h>

__device__ __noinline__ float twice(float value) { return 2 * value; }

__global__ void add(float *total, double *safeTotal, __half *part) {
  atomicAdd(total + threadIdx.x, twice(__half2float(hexp(__shfl_xor(part[threadIdx.x], 1)))));
  safeAtomicAdd(safeTotal + threadIdx.x, 1.);
}
