// Three structures of HIP 5.2 in their own layouts, with the names that HIP 6 gives their members too, and the
// functions that take them. hip_runtime_api.h has hidden the originals.
#pragma once

typedef struct hipPointerAttribute_t {
  union {
    hipMemoryType type, memoryType;
  };
  int device;
  void *devicePointer, *hostPointer;
  int isManaged;
  unsigned allocationFlags;
} hipPointerAttribute_t;

typedef struct hipMemPoolProps {
  hipMemAllocationType allocType;
  hipMemAllocationHandleType handleTypes;
  hipMemLocation location;
  void *win32SecurityAttributes;
  size_t maxSize;
  unsigned char reserved[56];
} hipMemPoolProps;

typedef struct hipMemAllocationProp {
  union {
    struct {
      unsigned char compressionType, __padding[3];
      hipMemLocation location;
      hipMemAllocationHandleType requestedHandleType;
      hipMemAllocationType type;
      unsigned short usage;
    };
    struct {
      unsigned char compressionType, gpuDirectRDMACapable, __others[18];
      unsigned short usage;
    } allocFlags;
  };
  void *win32HandleMetaData;
} hipMemAllocationProp;

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif
hipError_t __regwave_pointer_attributes(hipPointerAttribute_t *attributes,
                                        const void *pointer) __asm__("hipPointerGetAttributes");
hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties);
hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *handle, size_t size, const hipMemAllocationProp *properties,
                        unsigned long long flags);
hipError_t hipMemGetAllocationGranularity(size_t *granularity, const hipMemAllocationProp *properties,
                                          hipMemAllocationGranularity_flags option);
hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *properties,
                                                   hipMemGenericAllocationHandle_t handle);
#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

// The library of 5.2 never gives the two later types of memory, so a test for either would silently be false.
static inline hipError_t hipPointerGetAttributes(hipPointerAttribute_t *,
                                                 const void *) __asm__("__regwave_pointer_type");
static inline hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
  const hipError_t error = __regwave_pointer_attributes(attributes, pointer);
  if (error == hipSuccess && attributes->isManaged) attributes->type = hipMemoryTypeManaged;
  if (error == hipErrorInvalidValue && attributes) attributes->type = hipMemoryTypeUnregistered;
  return error;
}
