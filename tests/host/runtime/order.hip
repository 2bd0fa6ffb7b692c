// Programs that lack a synchronisation or misuse memory, each with its repair, and valid ones that look like them.
#include "tests/host/runtime/scenario.h"

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <thread>
#include <unistd.h>
#include <vector>

extern "C" hipError_t hipMemsetAsync_spt(void *, int, size_t, hipStream_t);

__constant__ int factor;

__global__ void set(int *values, int value, int step = 1) { values[threadIdx.x * step] = value; }
__global__ void copy(int *to, const int *from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void scale(int *values) { values[threadIdx.x] *= factor; }
__global__ void count(int *total) { atomicAdd(total, 1); }

__global__ void await(volatile int *flag, int value, int *to, const int *from) {
  while (*flag != value) {
  }
  __threadfence_system();
  if (to) to[threadIdx.x] = from[threadIdx.x];
}

__global__ void publish(int *values, int value, volatile int *flag) {
  values[threadIdx.x] = value;
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) *flag = value;
}

/// Doubles each of the host's messages.
__global__ void serve(volatile int *request, volatile int *reply, int *message, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    for (int spins = 0; *request != round; ++spins) message[2] = spins;
    __threadfence_system();
    message[threadIdx.x] *= 2;
    __threadfence_system();
    if (threadIdx.x == 0) *reply = round;
  }
}

__device__ __noinline__ int walk(int depth) {
  volatile int frame[32];
  frame[depth % 32] = depth;
  return depth ? walk(depth - 1) + frame[depth % 32] : 0;
}
__global__ void recurse(int *sum, int depth) { *sum = walk(depth); }

// The host against a stream.

SCENARIO(readManaged) {
  int *values = managed(64);
  set<<<1, 64>>>(values, 1); // The first side of readManaged.
  if (repaired) OK(hipDeviceSynchronize());
  EXPECT(values[5] == 1); // The second side of readManaged.
}

SCENARIO(readPinned) {
  int *values = onDevice(64), *result = pinned(64);
  const hipStream_t stream = newStream(), other = newStream();
  set<<<1, 64, 0, stream>>>(values, 2);
  OK(hipMemcpyAsync(result, values, 256, hipMemcpyDeviceToHost, stream));
  OK(hipStreamSynchronize(repaired ? stream : other));
  EXPECT(at(result) == 2);
}

SCENARIO(reuseSource) {
  int *values = onDevice(64), *source = pinned(64);
  OK(hipMemcpyAsync(values, source, 256, hipMemcpyHostToDevice));
  EXPECT(at(source) == 0);
  if (repaired) OK(hipEventSynchronize(recorded(nullptr)));
  at(source) = 99;
}

SCENARIO(readRegistered) {
  alignas(4096) static int values[2048];
  OK(hipHostRegister(values, sizeof values, 0));
  set<<<1, 64>>>(values + 1024, 3);
  set<<<1, 64>>>(values + 1024, 4);
  if (repaired) OK(hipStreamSynchronize(nullptr));
  EXPECT(at(values + 1030) == 4);
}

SCENARIO(readRegisteredVector) {
  std::vector<int> values(1 << 20);
  OK(hipHostRegister(values.data(), values.size() * sizeof(int), 0));
  set<<<1, 64>>>(values.data(), 3);
  if (repaired) OK(hipDeviceSynchronize());
  EXPECT(at(values.data()) == 3);
}

SCENARIO(writeSmallRegistered) {
  int values[64]{};
  OK(hipHostRegister(values, sizeof values, 0));
  OK(hipMemcpyAsync(onDevice(64), values, sizeof values, hipMemcpyHostToDevice));
  if (repaired) OK(hipDeviceSynchronize());
  at(values + 3) = 1;
  OK(hipHostUnregister(values));
}

SCENARIO(readNeighbourFirst) {
  int *values = managed(128);
  set<<<1, 64>>>(values, 1, 2);
  for (int i = 1; i < 128; i += 2) at(values + i) += 1;
  if (repaired) OK(hipDeviceSynchronize());
  EXPECT(at(values + 10) == 1 && at(values + 11) == 1);
}

SCENARIO(readTotalOnce) {
  int *total = managed(1);
  count<<<2, 64>>>(total);
  if (repaired) OK(hipDeviceSynchronize());
  EXPECT(at(total) == (repaired ? 128 : 0));
}

SCENARIO(assertOnResult) {
  int *result = managed(1);
  set<<<1, 1>>>(result, 42);
  if (repaired) OK(hipDeviceSynchronize());
  if (at(result) != 42) std::abort();
}

SCENARIO(writeResultToFile) {
  int *values = pinned(64), ends[2];
  EXPECT(pipe(ends) == 0);
  set<<<1, 64>>>(values, 1);
  if (repaired) OK(hipDeviceSynchronize());
  EXPECT(write(ends[1], values, 256) == 256);
}

SCENARIO(timeWithoutWaiting) {
  const hipEvent_t start = recorded(nullptr);
  set<<<1, 64>>>(onDevice(64), 5);
  const hipEvent_t stop = recorded(nullptr);
  float milliseconds = 0;
  EXPECT(hipEventQuery(stop) == hipErrorNotReady);
  EXPECT(hipEventElapsedTime(&milliseconds, start, stop) == hipErrorNotReady);
  if (!repaired) return;
  OK(hipEventSynchronize(stop));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
}

// ROCm returns from a copy within the device at once.
SCENARIO(trustDeviceCopy) {
  int *values = managed(64), *other = onDevice(64), host = 0;
  set<<<1, 64>>>(values, 1);
  OK(hipMemcpy(repaired ? &host : other + 1, other, sizeof(int), hipMemcpyDefault));
  EXPECT(at(values) == 1);
}

// A stream against another.

SCENARIO(twoStreams) {
  int *values = onDevice(64), *result = onDevice(64);
  const hipStream_t first = newStream(), second = newStream();
  set<<<1, 64, 0, first>>>(values, 4);
  if (repaired) OK(hipStreamWaitEvent(second, recorded(first), 0));
  copy<<<1, 64, 0, second>>>(result, values);
  EXPECT(readBack(result) == 4);
}

SCENARIO(eventTooEarly) {
  int *values = onDevice(64);
  const hipStream_t first = newStream(), second = newStream();
  const hipEvent_t early = recorded(first);
  copy<<<1, 64, 0, first>>>(onDevice(64), values);
  OK(hipStreamWaitEvent(second, repaired ? recorded(first) : early, 0));
  set<<<1, 1, 0, second>>>(values, 4);
}

SCENARIO(nonBlockingAfterNull) {
  int *total = onDevice(1);
  OK(hipMemset(total, 0, sizeof(int)));
  count<<<1, 64, 0, newStream(repaired ? hipStreamDefault : hipStreamNonBlocking)>>>(total);
  EXPECT(readBack(total) == 64);
}

SCENARIO(twoBlockingStreams) {
  int *values = onDevice(64);
  set<<<1, 64, 0, newStream(hipStreamDefault)>>>(values, 1);
  if (repaired) set<<<1, 1>>>(onDevice(1), 0);
  set<<<1, 64, 0, newStream(hipStreamDefault)>>>(values, 2);
}

SCENARIO(perThreadStreams) {
  int *values = onDevice(64);
  OK(hipMemsetAsync_spt(values, 0, 256, nullptr));
  if (repaired) OK(hipStreamSynchronize(hipStreamPerThread));
  std::thread([&] { set<<<1, 64, 0, hipStreamPerThread>>>(values, 2); }).join();
  EXPECT(readBack(values) == 2);
}

SCENARIO(changeConstant) {
  const hipStream_t first = newStream(), second = newStream();
  const int two = 2;
  scale<<<1, 64, 0, first>>>(onDevice(64));
  OK(hipMemcpyToSymbolAsync(HIP_SYMBOL(factor), &two, sizeof two, 0, hipMemcpyHostToDevice, repaired ? first : second));
}

SCENARIO(freeInOtherStream) {
  const hipStream_t first = newStream(), second = newStream();
  int *values = nullptr;
  OK(hipMallocAsync(reinterpret_cast<void **>(&values), 256, first));
  set<<<1, 64, 0, first>>>(values, 1);
  OK(hipFreeAsync(values, repaired ? first : second));
}

// Bounds.

SCENARIO(hostUsesDeviceMemory) {
  int *values = repaired ? managed(64) : onDevice(64);
  set<<<1, 64>>>(values, 3);
  OK(hipDeviceSynchronize());
  EXPECT(at(values + 5) == 3);
}

SCENARIO(hostOverruns) { at(managed(repaired ? 2048 : 1024) + 1500) = 3; }

SCENARIO(hostOverrunsWithinPage) {
  int *values = pinned(repaired ? 11 : 10);
  at(values + 10) = 0;
  OK(hipHostFree(values));
}

SCENARIO(hostUsesFreed) {
  int *values = pinned(64);
  if (!repaired) OK(hipHostFree(values));
  at(values) = 5;
}

SCENARIO(copyFromFreed) {
  int *values = onDevice(64), host = 0;
  if (!repaired) OK(hipFree(values));
  EXPECT(hipMemcpy(&host, values, 4, hipMemcpyDefault) == (repaired ? hipSuccess : hipErrorInvalidValue));
}

SCENARIO(fillOverruns) {
  EXPECT(hipMemset(onDevice(64), 0, repaired ? 256 : 257) == (repaired ? hipSuccess : hipErrorInvalidValue));
}

SCENARIO(queuedCopyFromFreed) {
  int *values = nullptr, *flag = pinned(1);
  const hipStream_t stream = newStream();
  OK(hipMallocAsync(reinterpret_cast<void **>(&values), 256, stream));
  await<<<1, 1, 0, stream>>>(flag, 1, nullptr, nullptr);
  if (!repaired) OK(hipFreeAsync(values, stream));
  OK(hipMemsetAsync(values, 0, 256, stream));
  at(flag) = 1;
  OK(hipStreamSynchronize(stream));
}

SCENARIO(deepCalls) {
  size_t limit = 0;
  OK(hipDeviceGetLimit(&limit, hipLimitStackSize));
  EXPECT(limit == 1024);
  if (repaired) OK(hipDeviceSetLimit(hipLimitStackSize, 16384));
  int *sum = onDevice(1);
  recurse<<<1, 1>>>(sum, 50);
  EXPECT(readBack(sum) == 1275);
}

// Valid programs.

SCENARIO(kernelWaitsForHost) {
  int *flag = pinned(1), *message = pinned(64), *result = onDevice(64);
  const hipStream_t stream = newStream();
  await<<<3, 1, 0, stream>>>(flag, 1, result, message);
  for (int i = 0; i < 10; ++i) EXPECT(hipStreamQuery(stream) == hipErrorNotReady);
  at(message) = 7;
  at(flag) = 1;
  EXPECT(readBack(result) == 7);
}

SCENARIO(kernelWaitsForStream) {
  int *flag = onDevice(1), *message = onDevice(64), *result = onDevice(64);
  const hipStream_t first = newStream(), second = newStream();
  OK(hipMemsetAsync(flag, 0, sizeof(int), first));
  OK(hipDeviceSynchronize());
  await<<<1, 64, 0, first>>>(flag, 8, result, message);
  publish<<<1, 64, 0, second>>>(message, 8, flag);
  EXPECT(readBack(result + 63) == 8);
  publish<<<1, 64, 0, second>>>(message, 9, flag);
  await<<<1, 64, 0, first>>>(flag, 9, result, message);
  EXPECT(readBack(result + 63) == 9);
}

SCENARIO(streamWaitsForValue) {
  int *flag = pinned(2), *values = onDevice(64), *result = pinned(64);
  const hipStream_t first = newStream(), second = newStream();
  OK(hipStreamWaitValue32(first, flag, 2, hipStreamWaitValueGte));
  OK(hipStreamWaitValue32(first, flag + 1, 1, hipStreamWaitValueEq));
  copy<<<1, 64, 0, first>>>(result, values);
  set<<<1, 64, 0, second>>>(values, 6);
  OK(hipStreamWriteValue32(second, flag, 3, 0));
  EXPECT(hipStreamQuery(first) == hipErrorNotReady && at(result) == 0);
  at(flag + 1) = 1;
  OK(hipStreamSynchronize(first));
  EXPECT(at(result) == 6);
}

SCENARIO(hostPollsFlag) {
  int *values = pinned(65), *flag = values + 64, *total = managed(1), own = 0;
  publish<<<1, 64>>>(values, 3, flag);
  while (at(flag) != 3) {
  }
  EXPECT(at(values + 63) == 3);

  set<<<1, 2>>>(values, 9);
  while (at(values) != 9 || at(values + 1) != 9) {
  }

  for (int i = 0; i < 5; ++i) count<<<1, 64>>>(total);
  while (__atomic_load_n(total, __ATOMIC_ACQUIRE) < 128) {
  }

  OK(hipHostRegister(&own, sizeof own, 0));
  publish<<<1, 64>>>(values, 4, &own);
  while (at(&own) != 4) {
  }
  EXPECT(at(values + 63) == 4);
  OK(hipHostUnregister(&own));
}

SCENARIO(hostAndKernelTakeTurns) {
  constexpr int Rounds = 20;
  int *flags = pinned(2), *message = pinned(3);
  serve<<<1, 2>>>(flags, flags + 1, message, Rounds);
  for (int round = 1; round <= Rounds; ++round) {
    at(message) = round;
    at(flags) = round;
    while (at(flags + 1) != round) {
    }
    EXPECT(at(message) == 2 * round);
  }
}

SCENARIO(streamsShareBuffer) {
  int *values = onDevice(128), *total = managed(1), *input = onDevice(64);
  const hipStream_t streams[] = {newStream(), newStream()};
  for (int i = 0; i < 2; ++i) {
    set<<<1, 64, 0, streams[i]>>>(values + i, i + 1, 2);
    copy<<<1, 64, 0, streams[i]>>>(onDevice(64), input);
    count<<<1, 64, 0, streams[i]>>>(total);
  }
  __atomic_fetch_add(total, 1, __ATOMIC_RELAXED);
  EXPECT(readBack(values + 127) == 2 && at(total) == 129);
}

SCENARIO(hostPollsStream) {
  int *values = managed(64);
  set<<<1, 64>>>(values, 1);
  while (hipStreamQuery(nullptr) == hipErrorNotReady) {
  }
  EXPECT(at(values) == 1);
}

SCENARIO(ordinarySourceIsCopiedAside) {
  int *flag = pinned(1), *value = onDevice(1), source = 1;
  await<<<1, 1>>>(flag, 1, nullptr, nullptr);
  OK(hipMemcpyAsync(value, &source, sizeof source, hipMemcpyHostToDevice));
  at(&source) = 2, at(flag) = 1;
  EXPECT(readBack(value) == 1);
}

SCENARIO(hostFunctionsAreInOrder) {
  static int *values = pinned(64);
  static std::atomic<int> stage = 0;
  const hipStream_t stream = newStream();
  auto increment = [](void *) {
    at(values) += 1;
    for (stage = 1; stage != 2;) std::this_thread::yield();
  };
  int *result = onDevice(64);
  set<<<1, 64, 0, stream>>>(values, 1);
  OK(hipLaunchHostFunc(stream, increment, nullptr));
  copy<<<1, 64, 0, stream>>>(result, values);
  while (stage != 1) std::this_thread::yield();
  EXPECT(at(values + 1) == 1 && hipStreamQuery(stream) == hipErrorNotReady);
  stage = 2;
  EXPECT(readBack(result) == 2);
}

SCENARIO(systemCallsShareAPage) {
  int *values = pinned(8192), ends[2];
  EXPECT(pipe(ends) == 0);
  at(values + 64) = 77;
  set<<<1, 64>>>(values, 1);
  EXPECT(write(ends[1], values + 64, 4) == 4 && read(ends[0], values + 65, 4) == 4 && at(values + 65) == 77);
  FILE *file = std::tmpfile();
  EXPECT(std::fwrite(values + 64, 4, 8000, file) == 8000);
  std::rewind(file);
  EXPECT(std::fread(values + 66, 4, 8000, file) == 8000 && at(values + 66) == 77);
}

SCENARIO(ownSignalHandlers) {
  static sigjmp_buf recovery;
  static volatile int traps = 0;
  int *values = pinned(128);
  set<<<1, 64>>>(values, 1);
  std::signal(SIGSEGV, [](int) { siglongjmp(recovery, 1); });
  std::signal(SIGTRAP, [](int) { traps = traps + 1; });
  at(values + 64) = 2;
  std::thread([&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    at(values + 65) = 3;
  }).join();
  std::raise(SIGTRAP);
  int *volatile nowhere = nullptr;
  if (!sigsetjmp(recovery, 1)) at(nowhere) = 1;
  EXPECT(traps == 1 && at(values + 64) + at(values + 65) == 5);
}

SCENARIO(timerSharesAPage) {
  static int *values = pinned(1024);
  std::signal(SIGALRM, [](int) { at(values + 512) += 1; });
  ualarm(200, 200);
  int rounds = 0;
  for (; at(values + 512) < 200; ++rounds) {
    count<<<1, 1>>>(values);
    if (rounds % 3 == 0) OK(hipDeviceSynchronize());
  }
  ualarm(0, 0);
  EXPECT(readBack(values) == rounds);
}

SCENARIO(threadsShareAPage) {
  int *values = managed(4 * 64);
  std::vector<std::thread> threads;
  for (int *own = values; own < values + 4 * 64; own += 64)
    threads.emplace_back([own, stream = newStream()] {
      for (int round = 0; round < 50; ++round) {
        set<<<1, 64, 0, stream>>>(own, round);
        OK(hipStreamSynchronize(stream));
        EXPECT(at(own + round) == round);
      }
    });
  for (std::thread &thread : threads) thread.join();
}

SCENARIO(manyAllocations) {
  for (int i = 0; i < 40'000; ++i) onDevice(1), managed(1);
}

SCENARIO(ownCrash) {
  int *volatile nowhere = nullptr;
  at(nowhere) = *pinned(1);
}

int main(int argc, char **argv) { return runScenario(argc, argv); }
