// What a kernel uses, and how many of its workgroups fit.
#include "host/hip/runtime.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

unsigned workgroupsPerUnit(const Gpu &gpu, ResourceUse use, unsigned size, size_t dynamicLdsBytes) {
  if (size > use.maxWorkgroupSize || dynamicLdsBytes > gpu.ldsPerWorkgroup - use.ldsBytes) return 0;
  use.minWorkgroupSize = use.maxWorkgroupSize = size;
  use.ldsBytes += dynamicLdsBytes;
  return residentWorkgroups(gpu, use);
}

hipFuncAttributes attributesOf(Runtime &runtime, const void *function) {
  const Kernel &kernel = runtime.kernel(function).second;
  hipFuncAttributes attributes{};
  attributes.localSizeBytes = kernel.scratchBytes;
  attributes.sharedSizeBytes = kernel.resources.ldsBytes;
  attributes.maxDynamicSharedSizeBytes = runtime.gpu().ldsPerWorkgroup - kernel.resources.ldsBytes;
  attributes.maxThreadsPerBlock = kernel.resources.maxWorkgroupSize;
  attributes.numRegs = kernel.resources.vectorRegisters;
  return attributes;
}

/// AMD GPUs have no cache or LDS setting to choose, so the real runtime ignores these too.
hipError_t ignoredSetting(const void *function) {
  return api([&](Runtime &runtime) { require(runtime.functions.contains(function), hipErrorInvalidDeviceFunction); });
}

} // namespace

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *function, int size,
                                                        size_t dynamicLdsBytes) {
  return api([&](Runtime &runtime) {
    require(size > 0);
    deref(count) = workgroupsPerUnit(runtime.gpu(), runtime.kernel(function).second.resources, size, dynamicLdsBytes);
  });
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *count, const void *function, int size,
                                                                 size_t dynamicLdsBytes, unsigned) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(count, function, size, dynamicLdsBytes);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *count, hipFunction_t function, int size,
                                                              size_t dynamicLdsBytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(count, static_cast<const void *>(function), size,
                                                      dynamicLdsBytes);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *count, hipFunction_t function, int size,
                                                                       size_t dynamicLdsBytes, unsigned) {
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(count, function, size, dynamicLdsBytes);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int *gridSize, int *workgroupSize, const void *function,
                                             size_t dynamicLdsBytes, int sizeLimit) {
  int units = 0;
  if (hipError_t error = hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0)) return error;
  return api([&](Runtime &runtime) {
    require(gridSize && workgroupSize && sizeLimit >= 0);
    const ResourceUse &use = runtime.kernel(function).second.resources;
    const unsigned largest = sizeLimit ? std::min<unsigned>(sizeLimit, use.maxWorkgroupSize) : use.maxWorkgroupSize;
    unsigned bestSize = 0, bestCount = 0;
    for (unsigned size = largest; size > 0; size = (size - 1) / use.waveSize * use.waveSize) {
      const unsigned count = workgroupsPerUnit(runtime.gpu(), use, size, dynamicLdsBytes);
      if (count * size > bestCount * bestSize) bestSize = size, bestCount = count;
    }
    *workgroupSize = bestSize;
    *gridSize = bestCount * units;
  });
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *gridSize, int *workgroupSize, hipFunction_t function,
                                                   size_t dynamicLdsBytes, int sizeLimit) {
  return hipOccupancyMaxPotentialBlockSize(gridSize, workgroupSize, static_cast<const void *>(function),
                                           dynamicLdsBytes, sizeLimit);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *gridSize, int *workgroupSize, hipFunction_t function,
                                                            size_t dynamicLdsBytes, int sizeLimit, unsigned) {
  return hipModuleOccupancyMaxPotentialBlockSize(gridSize, workgroupSize, function, dynamicLdsBytes, sizeLimit);
}

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *function) {
  return api([&](Runtime &runtime) { deref(attributes) = attributesOf(runtime, function); });
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function) {
  return api([&](Runtime &runtime) {
    const hipFuncAttributes all = attributesOf(runtime, function);
    deref(value) = [&]() -> int {
      switch (attribute) {
      case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return all.maxThreadsPerBlock;
      case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return all.sharedSizeBytes;
      case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return all.localSizeBytes;
      case HIP_FUNC_ATTRIBUTE_NUM_REGS: return all.numRegs;
      case HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return all.maxDynamicSharedSizeBytes;
      default: require(attribute < HIP_FUNC_ATTRIBUTE_MAX); return 0;
      }
    }();
  });
}

hipError_t hipFuncSetAttribute(const void *function, hipFuncAttribute, int) { return ignoredSetting(function); }
hipError_t hipFuncSetCacheConfig(const void *function, hipFuncCache_t) { return ignoredSetting(function); }
hipError_t hipFuncSetSharedMemConfig(const void *function, hipSharedMemConfig) { return ignoredSetting(function); }
