// What a kernel uses, and how many of its workgroups fit.
#include "host/runtime/api/properties.h"
#include "host/runtime/limits.h"
#include "host/runtime/runtime.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

/// Like ROCm, this counts for half of a workgroup processor if the kernel is in CU mode.
unsigned workgroupsPerMultiprocessor(const Gpu &gpu, ResourceUse use, unsigned size, size_t dynamicLdsBytes) {
  if (size > use.maxWorkgroupSize || dynamicLdsBytes > gpu.ldsPerWorkgroup - use.ldsBytes) return 0;
  use.minWorkgroupSize = use.maxWorkgroupSize = size;
  use.ldsBytes += dynamicLdsBytes;
  return std::min(residentWorkgroups(gpu, use) / use.partsOfUnit(),
                  ldsPerMultiprocessor(gpu) / std::max(allocatedLds(gpu, use.ldsBytes), 1u));
}

bool areOccupancyFlags(unsigned flags) {
  constexpr unsigned DisableCachingOverride = 1;
  return flags == hipOccupancyDefault || flags == DisableCachingOverride;
}

hipFuncAttributes attributesOf(Runtime &runtime, const void *function) {
  const Kernel &kernel = runtime.kernel(function, currentDevice()).second;
  hipFuncAttributes attributes{};
  attributes.localSizeBytes = kernel.scratchBytes;
  attributes.sharedSizeBytes = kernel.resources.ldsBytes;
  attributes.maxDynamicSharedSizeBytes = runtime.gpu().ldsPerWorkgroup - kernel.resources.ldsBytes;
  attributes.maxThreadsPerBlock = kernel.resources.maxWorkgroupSize;
  attributes.numRegs = kernel.vgprs + kernel.agprs;
  const auto [major, minor] = versionOf(runtime.gpu());
  attributes.binaryVersion = attributes.ptxVersion = 10 * major + minor;
  return attributes;
}

/// AMD GPUs have no cache or LDS setting to choose, so the real runtime ignores these too.
hipError_t ignoredSetting(const void *function) {
  return api([&](Runtime &runtime) { require(runtime.functions.contains(function), hipErrorInvalidDeviceFunction); });
}

} // namespace

unsigned hip::workgroupsOnCard(const Card &card, const ResourceUse &use, unsigned size, size_t dynamicLdsBytes) {
  return card.computeUnits * use.partsOfUnit() * workgroupsPerMultiprocessor(*card.gpu, use, size, dynamicLdsBytes);
}

uint64_t hip::residentOnCard(const Card &card, const sim::Launch &launch) {
  ResourceUse use = launch.kernel.resources;
  use.minWorkgroupSize = use.maxWorkgroupSize = launch.workgroupSize();
  use.ldsBytes += launch.dynamicLdsBytes;
  return uint64_t{card.computeUnits} * std::max(residentWorkgroups(*card.gpu, use), 1u);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *function, int size,
                                                        size_t dynamicLdsBytes) {
  return api([&](Runtime &runtime) {
    require(size > 0);
    deref(count) = workgroupsPerMultiprocessor(
        runtime.gpu(), runtime.kernel(function, currentDevice()).second.resources, size, dynamicLdsBytes);
  });
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *count, const void *function, int size,
                                                                 size_t dynamicLdsBytes, unsigned flags) {
  if (!areOccupancyFlags(flags)) return lastError() = hipErrorInvalidValue;
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(count, function, size, dynamicLdsBytes);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *count, hipFunction_t function, int size,
                                                              size_t dynamicLdsBytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(count, static_cast<const void *>(function), size,
                                                      dynamicLdsBytes);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *count, hipFunction_t function, int size,
                                                                       size_t dynamicLdsBytes, unsigned flags) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(count, static_cast<const void *>(function), size,
                                                               dynamicLdsBytes, flags);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int *gridSize, int *workgroupSize, const void *function,
                                             size_t dynamicLdsBytes, int sizeLimit) {
  return api([&](Runtime &runtime) {
    require(gridSize && workgroupSize);
    const ResourceUse &use = runtime.kernel(function, currentDevice()).second.resources;
    const unsigned largest = sizeLimit > 0 ? std::min<unsigned>(sizeLimit, use.maxWorkgroupSize) : use.maxWorkgroupSize;
    unsigned bestSize = 0, bestCount = 0;
    for (unsigned size = largest; size > 0; size = (size - 1) / use.waveSize * use.waveSize) {
      const unsigned count = workgroupsOnCard(runtime.card(), use, size, dynamicLdsBytes);
      if (count * size > bestCount * bestSize) bestSize = size, bestCount = count;
    }
    *workgroupSize = bestSize;
    *gridSize = bestCount;
  });
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *gridSize, int *workgroupSize, hipFunction_t function,
                                                   size_t dynamicLdsBytes, int sizeLimit) {
  return hipOccupancyMaxPotentialBlockSize(gridSize, workgroupSize, static_cast<const void *>(function),
                                           dynamicLdsBytes, sizeLimit);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *gridSize, int *workgroupSize, hipFunction_t function,
                                                            size_t dynamicLdsBytes, int sizeLimit, unsigned flags) {
  if (!areOccupancyFlags(flags)) return lastError() = hipErrorInvalidValue;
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
      case HIP_FUNC_ATTRIBUTE_PTX_VERSION:
      case HIP_FUNC_ATTRIBUTE_BINARY_VERSION: return all.binaryVersion;
      default: require(attribute < HIP_FUNC_ATTRIBUTE_MAX); return 0;
      }
    }();
  });
}

// A launch may ask for all the LDS that there is, whatever is set here.
hipError_t hipFuncSetAttribute(const void *function, hipFuncAttribute attribute, int value) {
  return api([&](Runtime &runtime) {
    const int mostLds = attributesOf(runtime, function).maxDynamicSharedSizeBytes;
    require(static_cast<unsigned>(attribute) <= hipFuncAttributeMax);
    if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize) require(value >= 0 && value <= mostLds);
    if (attribute == hipFuncAttributePreferredSharedMemoryCarveout) require(value >= -1 && value <= 100);
  });
}

hipError_t hipFuncSetCacheConfig(const void *function, hipFuncCache_t) { return ignoredSetting(function); }
hipError_t hipFuncSetSharedMemConfig(const void *function, hipSharedMemConfig) { return ignoredSetting(function); }
