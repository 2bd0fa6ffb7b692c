// Making streams, waiting for them, and the commands that only order work.
#include "host/runtime/checks/transfer_bounds.h"
#include "host/runtime/graph/capture.h"
#include "host/runtime/runtime.h"

#include "pipeline/hip_5_2/include/regwave/hip_5_2/later_types.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace regwave;
using namespace regwave::hip;

namespace {

constexpr int HighestPriority = -1, LowestPriority = 1;

hipError_t waitForValue(hipStream_t stream, void *pointer, unsigned bytes, uint64_t value, unsigned flags,
                        uint64_t mask) {
  return api([&](Runtime &runtime) {
    require(pointer);
    Stream &waiting = runtime.streams[stream];
    const WaitForValue wait{addressOf(pointer), bytes, value, mask, static_cast<WaitForValue::Until>(flags)};
    require(requireRegion(runtime, wait, wait.address, bytes).size && flags <= hipStreamWaitValueNor);
    runtime.streams.submit(waiting, wait);
  });
}

hipError_t writeValue(hipStream_t stream, void *pointer, unsigned bytes, uint64_t value) {
  return api([&](Runtime &runtime) {
    require(pointer);
    Stream &writing = runtime.streams[stream];
    const Fill write{{addressOf(pointer), bytes}, {bytes, 1, 1}, value, bytes, /*isSignal=*/true};
    require(requireRegion(runtime, write, write.to.start, bytes).size);
    runtime.streams.submit(writing, write);
  });
}

hipError_t submitOperation(hipStream_t stream, const hipStreamBatchMemOpParams &operation) {
  const auto &wait = operation.waitValue;
  const auto &write = operation.writeValue;
  switch (operation.operation) {
  case hipStreamMemOpWaitValue32: return waitForValue(stream, wait.address, 4, wait.value, wait.flags, UINT32_MAX);
  case hipStreamMemOpWaitValue64: return waitForValue(stream, wait.address, 8, wait.value64, wait.flags, UINT64_MAX);
  case hipStreamMemOpWriteValue32: return writeValue(stream, write.address, 4, write.value);
  case hipStreamMemOpWriteValue64: return writeValue(stream, write.address, 8, write.value64);
  default: return hipErrorInvalidValue;
  }
}

} // namespace

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority) {
  return api([&](Runtime &runtime) {
    require(stream && (flags == hipStreamDefault || flags == hipStreamNonBlocking));
    *stream = runtime.streams.create(flags, std::clamp(priority, HighestPriority, LowestPriority));
  });
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}

hipError_t hipStreamCreate(hipStream_t *stream) { return hipStreamCreateWithFlags(stream, hipStreamDefault); }

// The mask is only remembered: a launch has the whole card.
hipError_t hipExtStreamCreateWithCUMask(hipStream_t *stream, uint32_t words, const uint32_t *mask) {
  return api([&](Runtime &runtime) {
    require(stream, hipErrorInvalidHandle);
    require(words && mask);
    *stream = runtime.streams.create(hipStreamDefault);
    runtime.streams[*stream].computeUnitMask.assign(mask, mask + words);
  });
}

hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t *mask) {
  return api([&](Runtime &runtime) {
    const unsigned units = runtime.card().computeUnits;
    std::vector<uint32_t> all(llvm::divideCeil(units, 32), ~0u), chosen = runtime.streams[stream].computeUnitMask;
    require(mask && words >= all.size());
    all.back() >>= 32 * all.size() - units;
    chosen.resize(std::min(chosen.size(), all.size()));
    std::ranges::transform(chosen, all, chosen.begin(), std::bit_and());
    std::ranges::copy(std::ranges::count(chosen, 0) == std::ssize(chosen) ? all : chosen, mask);
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return api([&](Runtime &runtime) {
    require(stream > hipStreamPerThread, hipErrorInvalidHandle);
    leaveCapture(runtime, runtime.streams[stream]);
    runtime.streams.destroy(stream);
  });
}

hipError_t hipDeviceGetStreamPriorityRange(int *lowest, int *highest) {
  return api([&](Runtime &) {
    if (lowest) *lowest = LowestPriority;
    if (highest) *highest = HighestPriority;
  });
}

hipError_t hipStreamGetFlags(hipStream_t handle, unsigned *flags) {
  return api([&](Runtime &runtime) {
    require(flags);
    const Stream &stream = runtime.streams[handle];
    require(!stream.isNull);
    *flags = stream.flags;
  });
}

hipError_t hipStreamGetPriority(hipStream_t stream, int *priority) {
  return api([&](Runtime &runtime) {
    require(priority);
    *priority = runtime.streams[stream].priority;
  });
}

REGWAVE_EXPORT hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t *device) {
  return query(device, 0, [&](Runtime &runtime) { return runtime.streams[stream].device(); });
}

int hipGetStreamDeviceId(hipStream_t stream) {
  hipDevice_t device = 0;
  return hipStreamGetDevice(stream, &device) == hipSuccess ? device : -1;
}

hipError_t hipStreamSynchronize(hipStream_t handle) {
  return api([&](Runtime &runtime) {
    Stream &stream = runtime.streams[handle];
    refuseWaitDuringCapture(runtime, stream);
    runtime.queues.wait(runtime.streams.workOf(stream));
  });
}

hipError_t hipStreamQuery(hipStream_t handle) {
  return api([&](Runtime &runtime) {
    Stream &stream = runtime.streams[handle];
    refuseWaitDuringCapture(runtime, stream);
    require(runtime.queues.query(runtime.streams.workOf(stream)), hipErrorNotReady);
  });
}

hipError_t hipDeviceSynchronize() {
  return api([](Runtime &runtime) {
    refuseDeviceWaitDuringCapture();
    runtime.queues.wait(runtime.streams.workOfDevice(currentDevice()));
  });
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *data, unsigned flags) {
  return api([&](Runtime &runtime) {
    require(callback && flags == 0);
    runtime.streams.submit(runtime.streams[stream],
                           HostCall{[=] { callback(stream, hipSuccess, data); }, reinterpret_cast<void *>(callback)});
  });
}

REGWAVE_EXPORT hipError_t hipLaunchHostFunc(hipStream_t stream, void (*function)(void *), void *data) {
  return api([&](Runtime &runtime) {
    require(function);
    if (Stream &target = runtime.streams[stream]; target.capture) return captureHostFunction(target, function, data);
    runtime.streams.submit(runtime.streams[stream],
                           HostCall{[=] { function(data); }, reinterpret_cast<void *>(function)});
  });
}

hipError_t hipStreamWaitValue32(hipStream_t stream, void *pointer, uint32_t value, unsigned flags, uint32_t mask) {
  return waitForValue(stream, pointer, sizeof value, value, flags, mask);
}

hipError_t hipStreamWaitValue64(hipStream_t stream, void *pointer, uint64_t value, unsigned flags, uint64_t mask) {
  return waitForValue(stream, pointer, sizeof value, value, flags, mask);
}

hipError_t hipStreamWriteValue32(hipStream_t stream, void *pointer, uint32_t value, unsigned) {
  return writeValue(stream, pointer, sizeof value, value);
}

hipError_t hipStreamWriteValue64(hipStream_t stream, void *pointer, uint64_t value, unsigned) {
  return writeValue(stream, pointer, sizeof value, value);
}

REGWAVE_EXPORT hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned count, hipStreamBatchMemOpParams *operations,
                                              unsigned flags) {
  return api([&](Runtime &) {
    constexpr unsigned MaxOperations = 256;
    require(operations && count > 0 && count <= MaxOperations && flags == 0);
    for (const hipStreamBatchMemOpParams &operation : std::span(operations, count)) {
      const hipError_t error = submitOperation(stream, operation);
      require(error == hipSuccess, error);
    }
  });
}
