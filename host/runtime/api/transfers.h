// Checking and submitting copies and fills, with ROCm's rules for which of them hold up the host.
#pragma once

#include "host/runtime/order/streams.h"

namespace regwave::hip {

/// Whether the function is one of the `Async` ones. Some of those block, and some of the others do not.
enum class Asked : uint8_t { Sync, Async };

inline bool isEmpty(hipExtent box) { return !box.width || !box.height || !box.depth; }

inline Rows rowsAt(const void *start, size_t pitch) { return {reinterpret_cast<uint64_t>(start), pitch}; }
Rows rowsAt(const hipPitchedPtr &pitched, hipPos corner = {});

/// The driver's forms in the runtime's. These read them as the program's version of HIP lays them out.
hipMemcpy3DParms parametersOf(const HIP_MEMCPY3D *copy);
hipMemcpy3DParms parametersOf(const hip_Memcpy2D *copy);

size_t driverCopyBytes();

/// What ROCm checks in this form even if the box is empty.
void validate(const hipMemcpy3DParms &parameters);
/// Refuses arrays, and a box that leaves its rows or its allocation. The box may be empty.
Copy copyOf(Runtime &runtime, const hipMemcpy3DParms &parameters);

/// These refuse what ROCm does. The box is not empty.
void validate(hipMemcpyKind kind);
void validate(Runtime &runtime, const Copy &copy, hipMemcpyKind kind);
void validate(Runtime &runtime, const Fill &fill);

/// These validate too, and do nothing for an empty box. They give the task, or null if there is none.
///
/// For the linear copies, which go by their pointers.
TaskRef submitCopy(Runtime &runtime, Copy copy, hipMemcpyKind kind, hipStream_t stream, Asked asked);
/// For the 2-D and 3-D copies, which go by the direction that they name as well.
TaskRef submitBox(Runtime &runtime, Copy copy, hipMemcpyKind kind, hipStream_t stream, Asked asked);
TaskRef submitFill(Runtime &runtime, const Fill &fill, hipStream_t stream, Asked asked);

/// Unlike other copies, those of a variable must name their direction, which is `withHost` or within the device.
Rows partOfVariable(Runtime &runtime, const void *symbol, size_t offset, size_t size, hipMemcpyKind kind,
                    hipMemcpyKind withHost);

/// For the calls that have their own error for a stream that does not exist.
Stream &streamOr(Runtime &runtime, hipStream_t handle, hipError_t error);

} // namespace regwave::hip
