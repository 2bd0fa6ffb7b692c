// The state of the one simulated device, and the edge that every HIP function passes through.
//
// Work runs at once, in the order of the calls and under one lock. That is one of the orders that streams allow.
#pragma once

#include "host/launch/interval.h"
#include "host/launch/services.h"
#include "host/launch/settings.h"
#include "host/runtime/binary.h"
#include "host/runtime/refusal.h"
#include "support/error.h"
#include "support/files.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <chrono>
#include <functional>
#include <set>

/// For the functions that HIP's headers may not declare: those that the compiler calls, and those of later versions.
#define REGWAVE_EXPORT extern "C" [[gnu::visibility("default")]]

namespace regwave::hip {

using Work = std::function<void()>;
using Graph = std::vector<Work>;

/// The streams that take part in one capture, and what they have been given so far.
struct Capture {
  hipStream_t origin;
  Graph graph{};
};

struct Stream {
  unsigned flags = 0;
  int priority = 0;
  std::shared_ptr<Capture> capture{};
};

struct Event {
  unsigned flags = 0;
  std::optional<std::chrono::steady_clock::time_point> recorded{};
  size_t activitiesBefore = 0;
  std::weak_ptr<Capture> capture{};
};

struct Allocation {
  sim::Region region;
  unsigned flags = 0;
  std::string name; ///< The same in every run of a program.
  bool isVariable = false;
};

/// A kernel or variable, which is looked up when it is first used.
struct DeviceName {
  Binary *binary;
  std::string name;
};

struct Runtime {
  explicit Runtime(RunSettings settings) : settings(std::move(settings)) {}

  /// Unless the settings name one, the first call fixes it from the code that the program has registered.
  const Gpu &gpu();
  const Card &card();
  const sim::Module &load(Binary &binary);
  /// `function` is a host stub or a hipFunction_t.
  std::pair<const sim::Module &, const Kernel &> kernel(const void *function);
  /// `symbol` is the address of a device variable's shadow on the host.
  std::span<char> variable(const void *symbol);

  /// `variable` names a managed variable. Other allocations are buffers, numbered in order.
  void *allocate(size_t size, sim::RegionKind kind, unsigned flags, const char *variable = nullptr);
  void track(const sim::Region &region, unsigned flags, const char *variable = nullptr);

  Stream &stream(hipStream_t handle);
  /// Runs `work` now, or keeps it if the stream is being captured.
  void submit(hipStream_t handle, Work work);
  void recordEvent(hipEvent_t event, hipStream_t handle);
  /// Adds to the timeline, if events are modelled.
  void note(const Activity &activity);

  /// Prints each message once. Any status but success also becomes that of `regwave run`.
  void report(Status status, const std::string &message);

  const RunSettings settings;
  const Gpu *chosenGpu = nullptr;
  std::optional<Card> chosenCard;
  Interval timeline;
  sim::Memory memory;
  Services services{memory};
  std::map<const void *, Allocation> allocations;
  uint64_t bufferCount = 0;

  Handles<hipModule_t, Binary> binaries;
  std::vector<Binary *> registered; ///< Those that are part of the program, in order.
  std::map<const void *, DeviceName> functions, variables;

  Stream defaultStream;
  Handles<hipStream_t, Stream, hipErrorContextIsDestroyed> streams;
  Handles<hipEvent_t, Event> events;
  Handles<hipGraph_t, Graph> graphs;
  Handles<hipGraphExec_t, Graph> executableGraphs;

  unsigned deviceFlags = 0;
  uint32_t stackBytes = 16384;
  size_t firstHeapBytes = 8 << 20;
  std::map<hipMemPoolAttr, uint64_t> poolAttributes;
  std::set<std::string> reported;
};

/// The body of a HIP function. A Refusal becomes its result and the thread's last error. An Error is printed and ends
/// the program with its status, because a program that ignored it would go on with wrong data.
hipError_t api(llvm::function_ref<void(Runtime &)> body);

/// What hipGetLastError will return. Before HIP 7, a call that succeeds clears it.
hipError_t &lastError();

/// This library's file, by the name that the program asked for.
Path libraryPath();
/// The major version of HIP in that name.
unsigned hipMajor();

inline void requireDevice(int device) { require(device == 0, hipErrorInvalidDevice); }

/// The body of a function that stores one fact about a device.
template <class T, class Fact> hipError_t query(T *result, int device, Fact fact) {
  return api([&](Runtime &runtime) {
    require(result);
    requireDevice(device);
    *result = fact(runtime);
  });
}

} // namespace regwave::hip
