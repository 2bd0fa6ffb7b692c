// A program for `regwave tune`. Its argument is the workgroup size, or "random".
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <unistd.h>

constexpr int Values = 150;

/// Needs more than the 128 registers that a bound of 1,024 leaves.
__global__ void heavy(float *data, int steps) {
  float values[Values];
#pragma unroll
  for (int i = 0; i < Values; ++i) values[i] = data[i * blockDim.x + threadIdx.x];
#pragma nounroll
  for (int step = 0; step < steps; ++step)
#pragma unroll
    for (int i = 0; i < Values; ++i) values[i] = values[i] * values[(i + 1) % Values] + 0.125f;
#pragma unroll
  for (int i = 0; i < Values; ++i) data[i * blockDim.x + threadIdx.x] = values[i];
}

__global__ void light(float *data) { data[threadIdx.x] += 1; }

/// Is told its own bound, so a new one changes its result. One of at most 512 changes its code too.
__global__ void nosy(float *data, int bound) { data[threadIdx.x] = bound + threadIdx.x / 512; }

int main(int, char **argv) {
  const int size = std::atoi(argv[1]) ? std::atoi(argv[1]) : 64;
  float *data;
  hipFuncAttributes attributes;
  if (hipMalloc(&data, Values * size * sizeof(float)) || hipMemset(data, 0, Values * size * sizeof(float)) ||
      hipFuncGetAttributes(&attributes, reinterpret_cast<const void *>(nosy)))
    return 1;
  heavy<<<1, size / 2>>>(data, 20);
  heavy<<<1, size>>>(data, 20);
  light<<<1, size>>>(data);
  nosy<<<1, size>>>(data, std::atoi(argv[1]) ? attributes.maxThreadsPerBlock : getpid());
  return 0;
}
