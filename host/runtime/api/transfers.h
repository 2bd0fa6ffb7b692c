// Checking and submitting copies and fills, with ROCm's rules for which of them hold up the host.
#pragma once

#include "host/runtime/order/streams.h"

namespace regwave::hip {

/// Whether the function is one of the `Async` ones. Some of those block, and some of the others do not.
enum class Asked : uint8_t { Sync, Async };

inline bool isEmpty(hipExtent box) { return !box.width || !box.height || !box.depth; }

inline Rows rowsAt(const void *start, size_t pitch) { return {reinterpret_cast<uint64_t>(start), pitch}; }
Rows rowsAt(const hipPitchedPtr &pitched, hipPos corner = {});

/// These refuse what ROCm does. The box is not empty.
void validate(Runtime &runtime, const Copy &copy, hipMemcpyKind kind);
void validate(Runtime &runtime, const Fill &fill);

/// These validate too, and do nothing for an empty box.
void submitCopy(Runtime &runtime, Copy copy, hipMemcpyKind kind, hipStream_t stream, Asked asked);
void submitFill(Runtime &runtime, const Fill &fill, hipStream_t stream, Asked asked);

/// Unlike other copies, those of a variable must name their direction, which is `withHost` or within the device.
Rows partOfVariable(Runtime &runtime, const void *symbol, size_t offset, size_t size, hipMemcpyKind kind,
                    hipMemcpyKind withHost);

} // namespace regwave::hip
