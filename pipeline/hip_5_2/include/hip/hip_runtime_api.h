// Brings the host API of HIP 5.2 up to that of 6.3.
#pragma once

#include <regwave/hip_5_2/later_enumerators.h>

// Each of these names occurs once in the system's header, where it brings the later values into its enumeration.
// A cast could not stand in for them, since a value outside an enumeration's range is not a constant.
#define REGWAVE_EXTENDS_ENUMERATIONS
#define hipMemoryTypeUnified hipMemoryTypeUnified, REGWAVE_LATER_MEMORY_TYPES
#define hipGraphNodeTypeCount REGWAVE_LATER_NODE_TYPES, hipGraphNodeTypeCount
#define hipErrorUnknown REGWAVE_LATER_ERRORS, hipErrorUnknown
#define hipLimitPrintfFifoSize REGWAVE_LATER_LIMITS, hipLimitPrintfFifoSize
#define hipMemcpyDefault REGWAVE_LATER_COPY_KINDS, hipMemcpyDefault
#define hipKernelNodeAttributeCooperative REGWAVE_LATER_NODE_ATTRIBUTES, hipKernelNodeAttributeCooperative
#define hipGraphInstantiateFlagAutoFreeOnLaunch REGWAVE_LATER_INSTANTIATE_FLAGS, hipGraphInstantiateFlagAutoFreeOnLaunch
#define hipDeviceAttributeAmdSpecificEnd REGWAVE_LATER_DEVICE_ATTRIBUTES, hipDeviceAttributeAmdSpecificEnd

// In the same way, this gives the union hipKernelNodeAttrValue a member.
#define cooperative cooperative, priority

// later_members.h replaces these.
#define hipPointerAttribute_t __regwave_unused_hipPointerAttribute_t
#define hipPointerGetAttributes __regwave_unused_hipPointerGetAttributes
#define hipMemPoolProps __regwave_unused_hipMemPoolProps
#define hipMemPoolCreate __regwave_unused_hipMemPoolCreate
#define hipMemAllocationProp __regwave_unused_hipMemAllocationProp
#define hipMemCreate __regwave_unused_hipMemCreate
#define hipMemGetAllocationGranularity __regwave_unused_hipMemGetAllocationGranularity
#define hipMemGetAllocationPropertiesFromHandle __regwave_unused_hipMemGetAllocationPropertiesFromHandle

// HIP 5.2 leaves these on the null stream when each thread has a default stream of its own.
#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
#define hipMemsetAsync hipMemsetAsync_spt
#define hipMemset2DAsync hipMemset2DAsync_spt
#define hipMemset3DAsync hipMemset3DAsync_spt
#define hipMemcpy2DAsync hipMemcpy2DAsync_spt
#define hipMemcpy3DAsync hipMemcpy3DAsync_spt
#define hipMemcpyFromSymbolAsync hipMemcpyFromSymbolAsync_spt
#define hipMemcpyToSymbolAsync hipMemcpyToSymbolAsync_spt
#define hipStreamAddCallback hipStreamAddCallback_spt
#define hipLaunchHostFunc hipLaunchHostFunc_spt
#define hipGraphLaunch hipGraphLaunch_spt
#define hipStreamBeginCapture hipStreamBeginCapture_spt
#define hipStreamEndCapture hipStreamEndCapture_spt
#define hipStreamIsCapturing hipStreamIsCapturing_spt
#define hipStreamGetCaptureInfo hipStreamGetCaptureInfo_spt
#define hipStreamGetCaptureInfo_v2 hipStreamGetCaptureInfo_v2_spt
#endif

#include_next <hip/hip_runtime_api.h>

#undef hipMemoryTypeUnified
#undef hipGraphNodeTypeCount
#undef hipErrorUnknown
#undef hipLimitPrintfFifoSize
#undef hipMemcpyDefault
#undef hipKernelNodeAttributeCooperative
#undef hipGraphInstantiateFlagAutoFreeOnLaunch
#undef hipDeviceAttributeAmdSpecificEnd
#undef cooperative
#undef hipPointerAttribute_t
#undef hipPointerGetAttributes
#undef hipMemPoolProps
#undef hipMemPoolCreate
#undef hipMemAllocationProp
#undef hipMemCreate
#undef hipMemGetAllocationGranularity
#undef hipMemGetAllocationPropertiesFromHandle

// HIP 5.2's value, 0x16, also sets two flags of scheduling that exclude each other.
#undef hipDeviceLmemResizeToMax
#define hipDeviceLmemResizeToMax 0x10

#include <regwave/hip_5_2/later_members.h>
// These use the structures above.
#include <regwave/hip_5_2/later_functions.h>
#ifdef __cplusplus
#include <regwave/hip_5_2/later_templates.h>
#endif
