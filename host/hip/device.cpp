// The one device: choosing it, resetting it, and its properties.
#include "host/hip/runtime.h"
#include "target/card.h"

#include <climits>
#include <cstring>

using namespace regwave;
using namespace regwave::hip;

namespace {

void copyText(char *to, size_t capacity, const std::string &text) { std::snprintf(to, capacity, "%s", text.c_str()); }

hipDeviceProp_t propertiesOf(const Card &card) {
  const Gpu &gpu = *card.gpu;
  hipDeviceProp_t device{};
  const std::string name(gpu.name);
  copyText(device.name, sizeof device.name, "regwave simulator (" + name + ")");
  copyText(device.gcnArchName, sizeof device.gcnArchName, name);
  // A name is "gfx", the major version, and one hexadecimal digit each for the minor version and the stepping.
  device.major = std::stoi(name.substr(3, name.size() - 5));
  device.minor = name[name.size() - 2] - '0';
#if HIP_VERSION_MAJOR < 6
  device.gcnArch = device.major * 100 + device.minor * 10 + std::stoi(name.substr(name.size() - 1), nullptr, 16);
#endif

  device.multiProcessorCount = card.computeUnits;
  device.clockRate = device.clockInstructionRate = 1000 * card.clockMhz;
  device.memoryClockRate = 1000 * card.memoryClockMhz;
  device.memoryBusWidth = card.memoryBusBits;
  device.l2CacheSize = card.l2Mebibytes << 20;

  device.warpSize = gpu.defaultWaveSize;
  device.maxThreadsPerBlock = Gpu::MaxWorkgroupSize;
  device.maxThreadsPerMultiProcessor = gpu.maxWavesPerSimd * Gpu::SimdsPerComputeUnit * gpu.defaultWaveSize;
  std::fill_n(device.maxThreadsDim, 3, Gpu::MaxWorkgroupSize);
  std::fill_n(device.maxGridSize, 3, INT_MAX);
  device.regsPerBlock = 65536;
  device.sharedMemPerBlock = gpu.ldsPerWorkgroup;
  device.maxSharedMemoryPerMultiProcessor = gpu.ldsPerComputeUnit;
  device.totalGlobalMem = sim::Memory::Capacity;
  device.totalConstMem = device.memPitch = INT_MAX;
  device.textureAlignment = device.texturePitchAlignment = 256;

  device.canMapHostMemory = device.managedMemory = device.concurrentManagedAccess = device.isLargeBar = 1;
  device.directManagedMemAccessFromHost = device.concurrentKernels = device.cooperativeLaunch = 1;
  hipDeviceArch_t &has = device.arch;
  has.hasGlobalInt32Atomics = has.hasGlobalFloatAtomicExch = has.hasSharedInt32Atomics = 1;
  has.hasSharedFloatAtomicExch = has.hasFloatAtomicAdd = has.hasGlobalInt64Atomics = has.hasSharedInt64Atomics = 1;
  has.hasDoubles = has.hasWarpVote = has.hasWarpBallot = has.hasWarpShuffle = 1;
  has.hasThreadFenceSystem = has.has3dGrid = 1;
  return device;
}

int attributeOf(const Card &card, hipDeviceAttribute_t attribute) {
  const hipDeviceProp_t device = propertiesOf(card);
  const Gpu &gpu = *card.gpu;
  // clang-format off
  const std::pair<hipDeviceAttribute_t, size_t> values[] = {
    {hipDeviceAttributeAsicRevision, device.asicRevision},
    {hipDeviceAttributeCanMapHostMemory, device.canMapHostMemory},
    {hipDeviceAttributeCanUseStreamWaitValue, false},
    {hipDeviceAttributeClockInstructionRate, device.clockInstructionRate},
    {hipDeviceAttributeClockRate, device.clockRate},
    {hipDeviceAttributeComputeCapabilityMajor, device.major},
    {hipDeviceAttributeComputeCapabilityMinor, device.minor},
    {hipDeviceAttributeComputeMode, device.computeMode},
    {hipDeviceAttributeConcurrentKernels, device.concurrentKernels},
    {hipDeviceAttributeConcurrentManagedAccess, device.concurrentManagedAccess},
    {hipDeviceAttributeCooperativeLaunch, device.cooperativeLaunch},
    {hipDeviceAttributeCooperativeMultiDeviceLaunch, device.cooperativeMultiDeviceLaunch},
    {hipDeviceAttributeDirectManagedMemAccessFromHost, device.directManagedMemAccessFromHost},
    {hipDeviceAttributeEccEnabled, device.ECCEnabled},
    {hipDeviceAttributeFineGrainSupport, true},
    {hipDeviceAttributeImageSupport, false},
    {hipDeviceAttributeIntegrated, device.integrated},
    {hipDeviceAttributeIsLargeBar, device.isLargeBar},
    {hipDeviceAttributeIsMultiGpuBoard, device.isMultiGpuBoard},
    {hipDeviceAttributeKernelExecTimeout, device.kernelExecTimeoutEnabled},
    {hipDeviceAttributeL2CacheSize, device.l2CacheSize},
    {hipDeviceAttributeManagedMemory, device.managedMemory},
    {hipDeviceAttributeMaxBlockDimX, device.maxThreadsDim[0]},
    {hipDeviceAttributeMaxBlockDimY, device.maxThreadsDim[1]},
    {hipDeviceAttributeMaxBlockDimZ, device.maxThreadsDim[2]},
    {hipDeviceAttributeMaxBlocksPerMultiProcessor, gpu.maxWavesPerSimd * Gpu::SimdsPerComputeUnit},
    {hipDeviceAttributeMaxGridDimX, device.maxGridSize[0]},
    {hipDeviceAttributeMaxGridDimY, device.maxGridSize[1]},
    {hipDeviceAttributeMaxGridDimZ, device.maxGridSize[2]},
    {hipDeviceAttributeMaxPitch, device.memPitch},
    {hipDeviceAttributeMaxRegistersPerBlock, device.regsPerBlock},
    {hipDeviceAttributeMaxRegistersPerMultiprocessor, gpu.wave64VgprFile * 64 * Gpu::SimdsPerComputeUnit},
    {hipDeviceAttributeMaxSharedMemoryPerBlock, device.sharedMemPerBlock},
    {hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, device.maxSharedMemoryPerMultiProcessor},
    {hipDeviceAttributeMaxThreadsPerBlock, device.maxThreadsPerBlock},
    {hipDeviceAttributeMaxThreadsPerMultiProcessor, device.maxThreadsPerMultiProcessor},
    {hipDeviceAttributeMemoryBusWidth, device.memoryBusWidth},
    {hipDeviceAttributeMemoryClockRate, device.memoryClockRate},
    {hipDeviceAttributeMemoryPoolsSupported, true},
    {hipDeviceAttributeMultiprocessorCount, device.multiProcessorCount},
    {hipDeviceAttributePageableMemoryAccess, device.pageableMemoryAccess},
    {hipDeviceAttributePageableMemoryAccessUsesHostPageTables, device.pageableMemoryAccessUsesHostPageTables},
    {hipDeviceAttributePciBusId, device.pciBusID},
    {hipDeviceAttributePciDeviceId, device.pciDeviceID},
    {hipDeviceAttributePciDomainID, device.pciDomainID},
    {hipDeviceAttributePhysicalMultiProcessorCount, device.multiProcessorCount},
    {hipDeviceAttributeSharedMemPerBlockOptin, device.sharedMemPerBlock},
    {hipDeviceAttributeSharedMemPerMultiprocessor, device.maxSharedMemoryPerMultiProcessor},
    {hipDeviceAttributeTextureAlignment, device.textureAlignment},
    {hipDeviceAttributeTexturePitchAlignment, device.texturePitchAlignment},
    {hipDeviceAttributeTotalConstantMemory, device.totalConstMem},
    {hipDeviceAttributeUnifiedAddressing, true},
    {hipDeviceAttributeWarpSize, device.warpSize},
  };
  // clang-format on
  for (auto [known, value] : values)
    if (known == attribute) return value;
  throw Refusal{hipErrorInvalidValue};
}

/// A function that stores one fact about a device.
template <class T, class Fact> hipError_t query(T *result, int device, Fact fact) {
  return api([&](Runtime &runtime) {
    require(result);
    requireDevice(device);
    *result = fact(runtime);
  });
}

template <class T> hipError_t constant(T *result, std::type_identity_t<T> value, int device = 0) {
  return query(result, device, [&](Runtime &) { return value; });
}

hipError_t storeText(char *to, int capacity, int device, const std::string &text) {
  return api([&](Runtime &) {
    requireDevice(device);
    require(to && capacity > 0);
    copyText(to, capacity, text);
  });
}

} // namespace

hipError_t hipInit(unsigned flags) {
  return api([&](Runtime &) { require(flags == 0); });
}

hipError_t hipSetDevice(int device) {
  return api([&](Runtime &) { requireDevice(device); });
}

hipError_t hipDriverGetVersion(int *version) { return constant(version, HIP_VERSION); }
hipError_t hipRuntimeGetVersion(int *version) { return constant(version, HIP_VERSION); }
hipError_t hipGetDeviceCount(int *count) { return constant(count, 1); }
hipError_t hipGetDevice(int *device) { return constant(device, 0); }
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) { return constant(device, 0, ordinal); }
hipError_t hipChooseDevice(int *device, const hipDeviceProp_t *) { return constant(device, 0); }
hipError_t hipDeviceTotalMem(size_t *size, hipDevice_t device) { return constant(size, sim::Memory::Capacity, device); }

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  return query(properties, device, [](Runtime &runtime) { return propertiesOf(runtime.card()); });
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
  return query(value, device, [&](Runtime &runtime) { return attributeOf(runtime.card(), attribute); });
}

hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device) {
  if (hipError_t error = hipDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, device)) return error;
  return hipDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

hipError_t hipDeviceGetName(char *name, int capacity, hipDevice_t device) {
  hipDeviceProp_t properties;
  if (hipError_t error = hipGetDeviceProperties(&properties, device)) return error;
  return storeText(name, capacity, device, properties.name);
}

hipError_t hipDeviceGetPCIBusId(char *id, int capacity, int device) {
  return storeText(id, capacity, device, "0000:00:00.0");
}

hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit) {
  if (limit != hipLimitMallocHeapSize) return lastError() = hipErrorUnsupportedLimit;
  return constant(value, sim::Memory::Capacity);
}

hipError_t hipSetDeviceFlags(unsigned flags) {
  return api([&](Runtime &runtime) {
    require(!(flags & ~(hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax)));
    runtime.deviceFlags = flags;
  });
}

hipError_t hipGetDeviceFlags(unsigned *flags) {
  return query(flags, 0, [](Runtime &runtime) { return runtime.deviceFlags; });
}

// AMD GPUs have no cache or LDS setting to choose, and HIP documents these as hints that it ignores.
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t) { return hipSuccess; }
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig) { return hipSuccess; }
hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config) { return constant(config, hipFuncCachePreferNone); }

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config) {
  return constant(config, hipSharedMemBankSizeFourByte);
}

// A device is not its own peer, and there is no other.
hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) { return constant(can, 0, device | peer); }
hipError_t hipDeviceEnablePeerAccess(int, unsigned) { return lastError() = hipErrorInvalidDevice; }
hipError_t hipDeviceDisablePeerAccess(int) { return lastError() = hipErrorInvalidDevice; }

hipError_t hipDeviceReset() {
  return api([](Runtime &runtime) {
    std::erase_if(runtime.allocations,
                  [&](const auto &entry) { return !entry.second.isVariable && runtime.memory.release(entry.first); });
    for (Binary *binary : runtime.registered) binary->unload();
    runtime.streams.clear();
    runtime.events.clear();
  });
}

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}
