// regwave-probe.so: preloaded between an unmodified program and the system's HIP runtime, it forwards each call and
// writes the records that the drop-in runtime would write.
//
// Each launch runs alone and to its end. Then either memory is digested, or, in a run for timing, the launch is
// repeated between events, each time from the memory that it first found.
#include "host/launch/records.h"
#include "host/launch/settings.h"
#include "host/runtime/probe/program_memory.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <algorithm>
#include <dlfcn.h>
#include <future>
#include <thread>
#include <unistd.h>

namespace regwave::gpu {
namespace {

constexpr unsigned WarmUps = 2, Repetitions = 9;
/// A kernel's later launches are timed once: by then it is warm, and their sum evens out the noise.
constexpr unsigned RepeatedLaunches = 8;

using Call = llvm::function_ref<hipError_t()>;

struct Probe {
  const RunSettings settings = RunSettings::fromEnvironment();
  ProgramMemory memory;
  std::map<const void *, std::string> kernelNames; ///< By host stub or hipFunction_t.
  std::map<const void *, uint64_t> launchCounts;
  bool isBusy = false;
};

// Programs call HIP from static constructors and destructors, so these are never destroyed.
[[clang::no_destroy]] constinit std::recursive_mutex probeMutex;
constinit Probe *theProbe = nullptr;

[[noreturn]] void endProgram(const Error &error) {
  std::fflush(stdout);
  std::fprintf(stderr, "regwave: %s\n", error.what());
  if (theProbe) recordFailure(theProbe->settings.recordFile, {error.status, error.what()});
  _exit(static_cast<int>(error.status));
}

/// Returns the result of `body`, or that of `call` if the runtime has come back here from within another call.
hipError_t watched(Call call, llvm::function_ref<hipError_t(Probe &)> body) {
  const std::scoped_lock lock(probeMutex);
  try {
    if (!theProbe) {
      theProbe = new Probe;
      recordStart(theProbe->settings.recordFile);
    }
    if (std::exchange(theProbe->isBusy, true)) return call();
    const hipError_t result = body(*theProbe);
    theProbe->isBusy = false;
    return result;
  } catch (const Error &error) {
    endProgram(error);
  }
}

/// Makes the call, and then `note` if it succeeded.
hipError_t after(Call call, llvm::function_ref<void(Probe &)> note) {
  return watched(call, [&](Probe &probe) {
    const hipError_t result = call();
    if (result == hipSuccess) note(probe);
    return result;
  });
}

bool isCapturing(hipStream_t stream) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  return stream && hipStreamIsCapturing(stream, &status) == hipSuccess && status != hipStreamCaptureStatusNone;
}

/// New memory is cleared, as on the simulator, so that bytes which the program never sets are the same in every run.
hipError_t allocate(Call call, void **pointer, llvm::function_ref<size_t()> size, hipStream_t stream = nullptr) {
  return after(call, [&](Probe &probe) {
    if (!*pointer || isCapturing(stream)) return;
    must(hipMemsetAsync(*pointer, 0, size(), stream), "clear new memory");
    must(hipStreamSynchronize(stream), "clear new memory");
    probe.memory.addBuffer(*pointer, size());
  });
}

hipError_t allocate(Call call, void **pointer, size_t size, hipStream_t stream = nullptr) {
  return allocate(call, pointer, [&] { return size; }, stream);
}

hipError_t release(Call call, void *start) {
  return after(call, [&](Probe &probe) { probe.memory.removeBuffer(start); });
}

/// A GPU has no instruction limit, so a miscompiled loop is ended by the clock.
class Watchdog {
public:
  Watchdog(unsigned seconds, const std::string &kernel)
      : thread([=, finished = done.get_future()] {
          if (finished.wait_for(std::chrono::seconds(seconds)) == std::future_status::timeout)
            endProgram(Error(Status::Finding, llvm::demangle(kernel) + " is past the limit of " +
                                                  std::to_string(seconds) + " s for a launch"));
        }) {}
  ~Watchdog() {
    done.set_value();
    thread.join();
  }

private:
  std::promise<void> done;
  std::thread thread;
};

struct Launch {
  Call call;
  hipStream_t stream;
  const std::string &kernel;
  unsigned maxSeconds;

  /// Runs it to its end. Returns the runtime's refusal, if any, and leaves that as the last error.
  hipError_t run(double &seconds) const {
    const Watchdog watchdog(maxSeconds, kernel);
    hipEvent_t start = nullptr, stop = nullptr;
    must(hipEventCreate(&start), "make an event");
    must(hipEventCreate(&stop), "make an event");
    must(hipEventRecord(start, stream), "record an event");
    if (const hipError_t refusal = call()) return refusal;
    hipError_t fault = hipEventRecord(stop, stream);
    if (fault == hipSuccess) fault = hipDeviceSynchronize();
    if (fault != hipSuccess)
      throw Error(Status::Finding, llvm::demangle(kernel) + " failed on the GPU: " + hipGetErrorName(fault));
    float milliseconds = 0;
    must(hipEventElapsedTime(&milliseconds, start, stop), "read events");
    for (hipEvent_t event : {start, stop}) must(hipEventDestroy(event), "destroy an event");
    seconds = milliseconds / 1000.0;
    return hipSuccess;
  }

  hipError_t repeat(const Snapshot &before, double &medianSeconds) const {
    std::array<double, WarmUps + Repetitions> seconds{};
    for (double &one : seconds) {
      before.restore();
      if (const hipError_t refusal = run(one)) return refusal;
    }
    std::sort(seconds.begin() + WarmUps, seconds.end());
    medianSeconds = seconds[WarmUps + Repetitions / 2];
    return hipSuccess;
  }
};

hipError_t launch(Call call, const void *function, dim3 grid, hipStream_t stream) {
  return watched(call, [&](Probe &probe) {
    // Correct programs launch an empty grid for an empty input, and ignore the error.
    if (!grid.x || !grid.y || !grid.z || isCapturing(stream)) return call();
    const RunSettings &settings = probe.settings;
    LaunchRecord record{.kernel = function ? probe.kernelNames[function] : "a graph"};
    const Launch one{call, stream, record.kernel, settings.maxLaunchSeconds};
    must(hipDeviceSynchronize(), "finish earlier work");
    const bool repeats = settings.timeLaunches && probe.launchCounts[function]++ < RepeatedLaunches;
    const hipError_t result =
        repeats ? one.repeat(probe.memory.snapshot(), record.measuredSeconds) : one.run(record.measuredSeconds);
    if (result != hipSuccess) {
      recordFailure(settings.recordFile,
                    {Status::BadInput,
                     "the GPU refuses to launch " + llvm::demangle(record.kernel) + ": " + hipGetErrorName(result)});
      return result;
    }
    if (settings.digestMemory) record.digests = probe.memory.snapshot().digests();
    recordLaunch(settings.recordFile, record);
    return result;
  });
}

/// The call of the real function `name`. It is looked up now, so that no event times the search.
template <class... Parameters> auto forwarded(const char *name, Parameters... arguments) {
  auto *function = reinterpret_cast<hipError_t (*)(Parameters...)>(dlsym(RTLD_NEXT, name));
  if (!function) endProgram(Error(Status::Unsupported, std::string("the system's HIP runtime lacks ") + name));
  return [=] { return function(arguments...); };
}

/// The registrations return nothing.
void registration(Call call, llvm::function_ref<void(Probe &)> note) {
  std::ignore = after([&] { return std::ignore = call(), hipSuccess; }, note);
}

} // namespace
} // namespace regwave::gpu

using namespace regwave::gpu;

#define REAL(...) forwarded(__func__ __VA_OPT__(, ) __VA_ARGS__)

#pragma GCC visibility push(default)
extern "C" {

void __hipRegisterFunction(void *module, const void *stub, char *function, const char *name, unsigned limit, void *a,
                           void *b, void *c, void *d, void *e) {
  registration(REAL(module, stub, function, name, limit, a, b, c, d, e),
               [&](Probe &probe) { probe.kernelNames[stub] = name; });
}

void __hipRegisterVar(void *module, void *shadow, char *hostName, const char *name, int isExtern, size_t size,
                      int isConstant, int isGlobal) {
  registration(REAL(module, shadow, hostName, name, isExtern, size, isConstant, isGlobal), [&](Probe &probe) {
    if (!isExtern && !isConstant) probe.memory.addVariable(shadow, name, size);
  });
}

void __hipRegisterManagedVar(void *module, void **pointer, void *value, const char *name, size_t size,
                             unsigned alignment) {
  registration(REAL(module, pointer, value, name, size, alignment),
               [&](Probe &probe) { probe.memory.addManagedVariable(pointer, name, size); });
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  return after(REAL(function, module, name), [&](Probe &probe) { probe.kernelNames[*function] = name; });
}

hipError_t hipMalloc(void **pointer, size_t size) { return allocate(REAL(pointer, size), pointer, size); }
hipError_t hipMallocHost(void **pointer, size_t size) { return allocate(REAL(pointer, size), pointer, size); }

#define REGWAVE_ALLOCATOR(name)                                                                                        \
  hipError_t name(void **pointer, size_t size, unsigned flags) {                                                       \
    return allocate(REAL(pointer, size, flags), pointer, size);                                                        \
  }
REGWAVE_ALLOCATOR(hipExtMallocWithFlags)
REGWAVE_ALLOCATOR(hipHostAlloc)
REGWAVE_ALLOCATOR(hipHostMalloc)
REGWAVE_ALLOCATOR(hipMallocManaged)

hipError_t hipMallocAsync(void **pointer, size_t size, hipStream_t stream) {
  return allocate(REAL(pointer, size, stream), pointer, size, stream);
}

hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  return allocate(REAL(pointer, pitch, width, height), pointer, [&] { return *pitch * height; });
}

hipError_t hipMalloc3D(hipPitchedPtr *box, hipExtent extent) {
  return allocate(REAL(box, extent), &box->ptr, [&] { return box->pitch * extent.height * extent.depth; });
}

hipError_t hipHostRegister(void *start, size_t size, unsigned flags) {
  return after(REAL(start, size, flags), [&](Probe &probe) { probe.memory.addBuffer(start, size); });
}

hipError_t hipFree(void *start) { return release(REAL(start), start); }
hipError_t hipFreeAsync(void *start, hipStream_t stream) { return release(REAL(start, stream), start); }
hipError_t hipFreeHost(void *start) { return release(REAL(start), start); }
hipError_t hipHostFree(void *start) { return release(REAL(start), start); }
hipError_t hipHostUnregister(void *start) { return release(REAL(start), start); }

hipError_t hipDeviceReset() {
  return after(REAL(), [](Probe &probe) { probe.memory.removeBuffers(); });
}

// The names that end in _spt are those of -fgpu-default-stream=per-thread.
#define REGWAVE_LAUNCHER(name, Size, defaultStream)                                                                    \
  hipError_t name(const void *function, dim3 grid, dim3 workgroup, void **arguments, Size lds, hipStream_t stream) {   \
    return launch(REAL(function, grid, workgroup, arguments, lds, stream), function, grid,                             \
                  stream ? stream : (defaultStream));                                                                  \
  }
REGWAVE_LAUNCHER(hipLaunchKernel, size_t, nullptr)
REGWAVE_LAUNCHER(hipLaunchKernel_spt, size_t, hipStreamPerThread)
REGWAVE_LAUNCHER(hipLaunchCooperativeKernel, unsigned, nullptr)
REGWAVE_LAUNCHER(hipLaunchCooperativeKernel_spt, unsigned, hipStreamPerThread)

hipError_t hipExtLaunchKernel(const void *function, dim3 grid, dim3 workgroup, void **arguments, size_t lds,
                              hipStream_t stream, hipEvent_t start, hipEvent_t stop, int flags) {
  return launch(REAL(function, grid, workgroup, arguments, lds, stream, start, stop, flags), function, grid, stream);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned x,
                                 unsigned y, unsigned z, unsigned lds, hipStream_t stream, void **arguments,
                                 void **extra) {
  return launch(REAL(function, gridX, gridY, gridZ, x, y, z, lds, stream, arguments, extra), function,
                {gridX, gridY, gridZ}, stream);
}

hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t stream) {
  return launch(REAL(graph, stream), nullptr, {}, stream);
}

} // extern "C"
#pragma GCC visibility pop
