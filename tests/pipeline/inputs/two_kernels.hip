// Two kernels that each want some 180 registers. MARKS gives the first its attributes.
#include "kernels/device_code.h"

#ifndef MARKS
#define MARKS
#endif

__device__ __forceinline__ void work(Vector<float, 16> *data, int steps) {
  Vector<float, 16> values[11];
  for (int i = 0; i < 11; ++i) values[i] = data[i * 1024 + threadIdx.x];
  for (int step = 0; step < steps; ++step)
#pragma unroll
    for (int i = 0; i < 11; ++i) values[i] *= values[(i + 1) % 11];
  for (int i = 0; i < 11; ++i) data[i * 1024 + threadIdx.x] = values[i];
}

extern "C" __global__ MARKS void first(Vector<float, 16> *data, int steps) { work(data, steps); }
extern "C" __global__ void second(Vector<float, 16> *data, int steps) { work(data + 1, steps); }
