// For the programs that hold many cases: `PROGRAM NAME` runs one, and `PROGRAM NAME repaired` its twin without the
// fault.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define EXPECT(condition)                                                                                              \
  if (!(condition)) std::printf("line %d: expected %s\n", __LINE__, #condition), std::exit(9)
#define OK(call) EXPECT((call) == hipSuccess)

struct Scenario {
  static inline const Scenario *last = nullptr;

  Scenario(const char *name, void (*run)(bool)) : name(name), run(run), previous(last) { last = this; }

  const char *name;
  void (*run)(bool repaired);
  const Scenario *previous;
};

#define SCENARIO(name)                                                                                                 \
  void name(bool);                                                                                                     \
  const Scenario name##Scenario(#name, name);                                                                          \
  void name([[maybe_unused]] bool repaired)

inline int runScenario(int argc, char **argv) {
  for (const Scenario *scenario = Scenario::last; scenario && argc > 1; scenario = scenario->previous)
    if (std::strcmp(scenario->name, argv[1]) == 0) return scenario->run(argc > 2), std::puts("done"), 0;
  return 8;
}

template <class T = int> T *onDevice(size_t count) {
  T *values = nullptr;
  OK(hipMalloc(&values, count * sizeof(T)));
  return values;
}

inline int *pinned(size_t count) {
  int *values = nullptr;
  OK(hipHostMalloc(&values, count * sizeof(int)));
  return static_cast<int *>(std::memset(values, 0, count * sizeof(int)));
}

inline int *managed(size_t count) {
  int *values = nullptr;
  OK(hipMallocManaged(&values, count * sizeof(int)));
  return static_cast<int *>(std::memset(values, 0, count * sizeof(int)));
}

inline hipStream_t newStream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream = nullptr;
  OK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline hipEvent_t recorded(hipStream_t stream) {
  hipEvent_t event = nullptr;
  OK(hipEventCreate(&event));
  OK(hipEventRecord(event, stream));
  return event;
}

inline int readBack(const int *value) {
  int result = 0;
  OK(hipDeviceSynchronize());
  OK(hipMemcpy(&result, value, sizeof result, hipMemcpyDeviceToHost));
  return result;
}

/// An access that the compiler keeps.
inline volatile int &at(int *value) { return *value; }
