// What the device says of itself.
#include "host/runtime/api/properties.h"

#include "host/runtime/limits.h"
#include "host/runtime/runtime.h"

#include <algorithm>

using namespace regwave;
using namespace regwave::hip;

namespace {

void copyText(char *to, size_t capacity, const std::string &text) { std::snprintf(to, capacity, "%s", text.c_str()); }

template <class Properties> Properties commonProperties(const Card &card) {
  const Gpu &gpu = *card.gpu;
  Properties device{};
  const std::string name(gpu.name);
  copyText(device.name, sizeof device.name, "regwave simulator (" + name + ")");
  copyText(device.gcnArchName, sizeof device.gcnArchName, name);
  std::tie(device.major, device.minor) = versionOf(gpu);

  device.multiProcessorCount = card.computeUnits;
  device.clockRate = 1000 * card.clockMhz;
  device.clockInstructionRate = 1'000'000; // ROCm gives this for every card
  device.memoryClockRate = 1000 * card.memoryClockMhz;
  device.memoryBusWidth = card.memoryBusBits;
  device.l2CacheSize = card.l2Mebibytes << 20;

  device.warpSize = gpu.defaultWaveSize;
  device.maxThreadsPerBlock = Gpu::MaxWorkgroupSize;
  device.maxThreadsPerMultiProcessor = gpu.maxWavesPerSimd * Gpu::SimdsPerComputeUnit * gpu.defaultWaveSize;
  std::fill_n(device.maxThreadsDim, 3, Gpu::MaxWorkgroupSize);
  std::ranges::copy(MaxGrid, device.maxGridSize);
  // Earlier versions count only the VGPRs that one wave on each SIMD can name.
  device.regsPerBlock = (hipMajor() < 7 ? Gpu::AddressableVgprs : gpu.wave64VgprFile) * 64 * Gpu::SimdsPerComputeUnit;
  device.sharedMemPerBlock = gpu.ldsPerWorkgroup;
  device.maxSharedMemoryPerMultiProcessor = ldsPerMultiprocessor(gpu);
  device.totalGlobalMem = uint64_t{card.memoryGibibytes} << 30;
  device.totalConstMem = device.memPitch = INT_MAX;
  device.textureAlignment = device.texturePitchAlignment = 256;

  device.canMapHostMemory = device.managedMemory = device.concurrentManagedAccess = 1;
  // Either would tell a program that the host may use device memory.
  device.integrated = device.isLargeBar = static_cast<int>(card.integrated);
  device.directManagedMemAccessFromHost = device.concurrentKernels = device.cooperativeLaunch = 1;
  hipDeviceArch_t &has = device.arch;
  has.hasGlobalInt32Atomics = has.hasGlobalFloatAtomicExch = has.hasSharedInt32Atomics = 1;
  has.hasSharedFloatAtomicExch = has.hasFloatAtomicAdd = has.hasGlobalInt64Atomics = has.hasSharedInt64Atomics = 1;
  has.hasDoubles = has.hasWarpVote = has.hasWarpBallot = has.hasWarpShuffle = 1;
  has.hasThreadFenceSystem = has.has3dGrid = 1;
  return device;
}

PropertiesOf5 propertiesOf5(const Card &card) {
  auto device = commonProperties<PropertiesOf5>(card);
  device.gcnArch =
      device.major * 100 + device.minor * 10 + std::stoi(std::string(1, card.gpu->name.back()), nullptr, 16);
  return device;
}

PropertiesSince6 propertiesSince6(const Card &card) {
  const Gpu &gpu = *card.gpu;
  auto device = commonProperties<PropertiesSince6>(card);
  device.sharedMemPerMultiprocessor = device.maxSharedMemoryPerMultiProcessor;
  device.sharedMemPerBlockOptin = device.sharedMemPerBlock;
  device.regsPerMultiprocessor = device.regsPerBlock;
  device.maxBlocksPerMultiProcessor = gpu.maxWavesPerSimd * Gpu::SimdsPerComputeUnit;
  device.persistingL2CacheMaxSize = device.l2CacheSize;
  device.surfaceAlignment = device.textureAlignment;
  device.asyncEngineCount = 8;
  device.deviceOverlap = device.unifiedAddressing = device.streamPrioritiesSupported = 1;
  device.globalL1CacheSupported = device.localL1CacheSupported = device.hostNativeAtomicSupported = 1;
  device.canUseHostPointerForRegisteredMem = device.hostRegisterSupported = device.memoryPoolsSupported = 1;
  return device;
}

// Later versions kept every attribute's number, and added these.
constexpr int VirtualMemoryManagementSupported = hipDeviceAttributeMemoryPoolsSupported + 1;
constexpr int HostRegisterSupported = hipDeviceAttributeMemoryPoolsSupported + 2;
constexpr int WallClockRate = hipDeviceAttributeFineGrainSupport + 1;

/// Those of features that the device lacks, such as images.
constexpr hipDeviceAttribute_t ZeroAttributes[] = {hipDeviceAttributeAccessPolicyMaxWindowSize,
                                                   hipDeviceAttributeComputePreemptionSupported,
                                                   hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim,
                                                   hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc,
                                                   hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim,
                                                   hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem,
                                                   hipDeviceAttributeLuidDeviceNodeMask,
                                                   hipDeviceAttributeMaxSurface1D,
                                                   hipDeviceAttributeMaxTexture1DLinear,
                                                   hipDeviceAttributeMaxTexture1DMipmap,
                                                   hipDeviceAttributeMaxTexture1DWidth,
                                                   hipDeviceAttributeMaxTexture2DHeight,
                                                   hipDeviceAttributeMaxTexture2DWidth,
                                                   hipDeviceAttributeMaxTexture3DDepth,
                                                   hipDeviceAttributeMaxTexture3DHeight,
                                                   hipDeviceAttributeMaxTexture3DWidth,
                                                   hipDeviceAttributeMaxTextureCubemap,
                                                   hipDeviceAttributeMultiGpuBoardGroupID,
                                                   hipDeviceAttributeReservedSharedMemPerBlock};

int attributeOf(const Card &card, hipDeviceAttribute_t attribute) {
  const PropertiesSince6 device = propertiesSince6(card);
  // clang-format off
  const std::pair<int, size_t> values[] = {
    {HostRegisterSupported, device.hostRegisterSupported},
    {VirtualMemoryManagementSupported, false},
    {WallClockRate, 100'000},
    {hipDeviceAttributeAsicRevision, device.asicRevision},
    {hipDeviceAttributeAsyncEngineCount, device.asyncEngineCount},
    {hipDeviceAttributeCanMapHostMemory, device.canMapHostMemory},
    {hipDeviceAttributeCanUseHostPointerForRegisteredMem, device.canUseHostPointerForRegisteredMem},
    {hipDeviceAttributeCanUseStreamWaitValue, true},
    {hipDeviceAttributeClockInstructionRate, device.clockInstructionRate},
    {hipDeviceAttributeClockRate, device.clockRate},
    {hipDeviceAttributeComputeCapabilityMajor, device.major},
    {hipDeviceAttributeComputeCapabilityMinor, device.minor},
    {hipDeviceAttributeComputeMode, device.computeMode},
    {hipDeviceAttributeConcurrentKernels, device.concurrentKernels},
    {hipDeviceAttributeConcurrentManagedAccess, device.concurrentManagedAccess},
    {hipDeviceAttributeCooperativeLaunch, device.cooperativeLaunch},
    {hipDeviceAttributeCooperativeMultiDeviceLaunch, device.cooperativeMultiDeviceLaunch},
    {hipDeviceAttributeDeviceOverlap, device.deviceOverlap},
    {hipDeviceAttributeDirectManagedMemAccessFromHost, device.directManagedMemAccessFromHost},
    {hipDeviceAttributeEccEnabled, device.ECCEnabled},
    {hipDeviceAttributeFineGrainSupport, true},
    {hipDeviceAttributeGlobalL1CacheSupported, device.globalL1CacheSupported},
    {hipDeviceAttributeHostNativeAtomicSupported, device.hostNativeAtomicSupported},
    {hipDeviceAttributeImageSupport, false},
    {hipDeviceAttributeIntegrated, device.integrated},
    {hipDeviceAttributeIsLargeBar, device.isLargeBar},
    {hipDeviceAttributeIsMultiGpuBoard, device.isMultiGpuBoard},
    {hipDeviceAttributeKernelExecTimeout, device.kernelExecTimeoutEnabled},
    {hipDeviceAttributeL2CacheSize, device.l2CacheSize},
    {hipDeviceAttributeLocalL1CacheSupported, device.localL1CacheSupported},
    {hipDeviceAttributeManagedMemory, device.managedMemory},
    {hipDeviceAttributeMaxBlockDimX, device.maxThreadsDim[0]},
    {hipDeviceAttributeMaxBlockDimY, device.maxThreadsDim[1]},
    {hipDeviceAttributeMaxBlockDimZ, device.maxThreadsDim[2]},
    {hipDeviceAttributeMaxBlocksPerMultiProcessor, device.maxBlocksPerMultiProcessor},
    {hipDeviceAttributeMaxGridDimX, device.maxGridSize[0]},
    {hipDeviceAttributeMaxGridDimY, device.maxGridSize[1]},
    {hipDeviceAttributeMaxGridDimZ, device.maxGridSize[2]},
    {hipDeviceAttributeMaxPitch, device.memPitch},
    {hipDeviceAttributeMaxRegistersPerBlock, device.regsPerBlock},
    {hipDeviceAttributeMaxRegistersPerMultiprocessor, device.regsPerMultiprocessor},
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
    {hipDeviceAttributePersistingL2CacheMaxSize, device.persistingL2CacheMaxSize},
    {hipDeviceAttributePhysicalMultiProcessorCount, device.multiProcessorCount},
    {hipDeviceAttributeSharedMemPerBlockOptin, device.sharedMemPerBlock},
    {hipDeviceAttributeSharedMemPerMultiprocessor, device.maxSharedMemoryPerMultiProcessor},
    {hipDeviceAttributeStreamPrioritiesSupported, device.streamPrioritiesSupported},
    {hipDeviceAttributeSurfaceAlignment, device.surfaceAlignment},
    {hipDeviceAttributeTextureAlignment, device.textureAlignment},
    {hipDeviceAttributeTexturePitchAlignment, device.texturePitchAlignment},
    {hipDeviceAttributeTotalConstantMemory, device.totalConstMem},
    {hipDeviceAttributeTotalGlobalMem, std::min<size_t>(device.totalGlobalMem, INT_MAX)},
    {hipDeviceAttributeUnifiedAddressing, true},
    {hipDeviceAttributeWarpSize, device.warpSize},
  };
  // clang-format on
  for (auto [known, value] : values)
    if (known == attribute) return value;
  require(std::ranges::count(ZeroAttributes, attribute) > 0);
  return 0;
}

hipError_t storeText(char *to, int capacity, int device, std::string (*text)(Runtime &)) {
  return api([&](Runtime &runtime) {
    runtime.device(device);
    require(to && capacity > 0);
    copyText(to, capacity, text(runtime));
  });
}

} // namespace

// A name is "gfx", the major version, and one hexadecimal digit each for the minor version and the stepping.
std::pair<int, int> hip::versionOf(const Gpu &gpu) {
  const std::string name(gpu.name);
  return {std::stoi(name.substr(3, name.size() - 5)), name[name.size() - 2] - '0'};
}

// Each version's header declares these with its own types, so they are defined under other names.
REGWAVE_EXPORT hipError_t getPropertiesOf5(PropertiesOf5 *, int) __asm__("hipGetDevicePropertiesR0000");
REGWAVE_EXPORT hipError_t getPropertiesSince6(PropertiesSince6 *, int) __asm__("hipGetDevicePropertiesR0600");
REGWAVE_EXPORT hipError_t chooseDeviceOf5(int *, const void *) __asm__("hipChooseDeviceR0000");
REGWAVE_EXPORT hipError_t chooseDeviceSince6(int *, const void *) __asm__("hipChooseDeviceR0600");

hipError_t getPropertiesOf5(PropertiesOf5 *properties, int device) {
  return query(properties, device, [](Runtime &runtime) { return propertiesOf5(runtime.card()); });
}

hipError_t getPropertiesSince6(PropertiesSince6 *properties, int device) {
  return query(properties, device, [](Runtime &runtime) { return propertiesSince6(runtime.card()); });
}

hipError_t chooseDeviceOf5(int *device, const void *wanted) { return hipGetDevice(wanted ? device : nullptr); }
hipError_t chooseDeviceSince6(int *device, const void *wanted) { return chooseDeviceOf5(device, wanted); }

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
  return query(value, device, [&](Runtime &runtime) { return attributeOf(runtime.card(), attribute); });
}

hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device) {
  if (hipError_t error = hipDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, device)) return error;
  return hipDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

hipError_t hipDeviceGetName(char *name, int capacity, hipDevice_t device) {
  return storeText(name, capacity, device,
                   [](Runtime &runtime) -> std::string { return propertiesOf5(runtime.card()).name; });
}

hipError_t hipDeviceGetPCIBusId(char *id, int capacity, int device) {
  return storeText(id, capacity, device, [](Runtime &) -> std::string { return "0000:00:00.0"; });
}
