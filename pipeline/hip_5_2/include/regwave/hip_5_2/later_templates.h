// The C++ conveniences of the host API that HIP gained from 5.3 to 6.3.
#pragma once

#ifndef __HIP_DISABLE_CPP_FUNCTIONS__
template <class T> hipError_t hipExtHostAlloc(T **pointer, size_t size, unsigned flags = hipHostAllocDefault) {
  return hipExtHostAlloc((void **)pointer, size, flags);
}

template <class T> hipError_t hipHostAlloc(T **pointer, size_t size, unsigned flags = hipHostAllocDefault) {
  return hipHostAlloc((void **)pointer, size, flags);
}

template <class T> hipError_t hipMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
  return hipMallocPitch((void **)pointer, pitch, width, height);
}
#endif

/// Finds the largest of the block sizes that keep the most threads resident, where `sharedBytes(size)` is the dynamic
/// LDS that a block needs. It tries the limit, and each whole number of waves below that.
template <class SharedBytes, class Kernel>
hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *gridSize, int *blockSize, Kernel kernel,
                                                                  SharedBytes sharedBytes, int limit = 0,
                                                                  unsigned flags = 0) {
  const void *function = (const void *)kernel;
  if (!gridSize || !blockSize || !function || limit < 0 || flags > hipOccupancyDisableCachingOverride)
    return hipErrorInvalidValue;

  int device = 0;
  hipDeviceProp_t card;
  hipFuncAttributes attributes;
  hipError_t error = hipGetDevice(&device);
  if (error == hipSuccess) error = hipGetDeviceProperties(&card, device);
  if (error == hipSuccess) error = hipFuncGetAttributes(&attributes, function);
  if (error != hipSuccess) return error;
  if (limit == 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;

  int bestBlocks = 0, bestSize = 0;
  for (int size = limit; size > 0; size = (size - 1) / card.warpSize * card.warpSize) {
    int blocks = 0;
    error = hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, function, size, sharedBytes(size), flags);
    if (error != hipSuccess) return error;
    if (blocks * size <= bestBlocks * bestSize) continue;
    bestBlocks = blocks;
    bestSize = size;
  }
  *gridSize = bestBlocks * card.multiProcessorCount;
  *blockSize = bestSize;
  return hipSuccess;
}

template <class SharedBytes, class Kernel>
hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMem(int *gridSize, int *blockSize, Kernel kernel,
                                                         SharedBytes sharedBytes, int limit = 0) {
  return hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(gridSize, blockSize, kernel, sharedBytes, limit);
}
