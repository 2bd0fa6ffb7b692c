// The values that later versions of HIP added to enumerations of 5.2. They have the numbers of HIP 6, except in the two
// enumerations that HIP 6 renumbered, where they follow the last value of 5.2.
#pragma once

#define REGWAVE_LATER_MEMORY_TYPES hipMemoryTypeManaged = 4, hipMemoryTypeUnregistered = 5
#define REGWAVE_LATER_NODE_TYPES                                                                                       \
  hipGraphNodeTypeExtSemaphoreSignal = 12, hipGraphNodeTypeExtSemaphoreWait = 13, hipGraphNodeTypeMemAlloc = 14,       \
  hipGraphNodeTypeMemFree = 15

#define REGWAVE_LATER_ERRORS hipErrorInvalidChannelDescriptor = 911, hipErrorInvalidTexture = 912
#define REGWAVE_LATER_LIMITS hipLimitStackSize = 0, hipLimitRange = 3
#define REGWAVE_LATER_COPY_KINDS hipMemcpyDeviceToDeviceNoCU = 1024
#define REGWAVE_LATER_NODE_ATTRIBUTES hipKernelNodeAttributePriority = 8
#define REGWAVE_LATER_INSTANTIATE_FLAGS                                                                                \
  hipGraphInstantiateFlagUpload = 2, hipGraphInstantiateFlagDeviceLaunch = 4, hipGraphInstantiateFlagUseNodePriority = 8
#define REGWAVE_LATER_DEVICE_ATTRIBUTES                                                                                \
  hipDeviceAttributeVirtualMemoryManagementSupported = hipDeviceAttributeMemoryPoolsSupported + 1,                     \
  hipDeviceAttributeHostRegisterSupported, hipDeviceAttributeMemoryPoolSupportedHandleTypes,                           \
  hipDeviceAttributeWallClockRate = hipDeviceAttributeFineGrainSupport + 1
