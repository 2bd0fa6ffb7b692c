#include "host/runtime/runtime.h"

#include "host/launch/records.h"
#include "host/runtime/unsupported.h"

#include "llvm/Demangle/Demangle.h"

#include <csignal>
#include <dlfcn.h>
#include <iostream>
#include <mutex>
#include <sys/prctl.h>
#include <unistd.h>

namespace regwave::hip {
namespace {

// Programs call HIP from static constructors and destructors, so the runtime is made on demand and never destroyed.
[[clang::no_destroy]] constinit std::recursive_mutex runtimeMutex;
constinit Runtime *theRuntime = nullptr;

Runtime &runtime() {
  if (theRuntime) return *theRuntime;
  theRuntime = new Runtime(RunSettings::fromEnvironment());
  // Otherwise a kernel that never ends would outlive a `regwave` that is killed.
  if (theRuntime->settings.supervisor == getppid()) prctl(PR_SET_PDEATHSIG, SIGKILL);
  recordStart(theRuntime->settings.recordFile);
  return *theRuntime;
}

void print(const std::string &message) {
  std::cout.flush();
  std::fflush(stdout);
  std::fprintf(stderr, "regwave: %s\n", message.c_str());
}

// Skips the program's exit handlers, which may wait for threads that are waiting for the runtime.
[[noreturn]] void endProgram(const Error &error) {
  print(error.what());
  try {
    if (theRuntime) recordFailure(theRuntime->settings.recordFile, {error.status, error.what()});
  } catch (const Error &unrecorded) {
    print(unrecorded.what());
  }
  _exit(static_cast<int>(error.status));
}

} // namespace

hipError_t &lastError() {
  thread_local hipError_t last = hipSuccess;
  return last;
}

Path libraryPath() {
  Dl_info library{};
  dladdr(&runtimeMutex, &library);
  return library.dli_fname;
}

unsigned hipMajor() {
  static const unsigned Major = [] {
    const unsigned named = std::strtoul(libraryPath().extension().c_str() + 1, nullptr, 10);
    return named ? named : HIP_VERSION_MAJOR;
  }();
  return Major;
}

hipError_t api(llvm::function_ref<void(Runtime &)> body) {
  std::lock_guard lock(runtimeMutex);
  try {
    body(runtime());
    if (hipMajor() < 7) lastError() = hipSuccess;
    return hipSuccess;
  } catch (const Refusal &refusal) {
    return lastError() = refusal.code;
  } catch (const std::bad_alloc &) {
    endProgram(Error(Status::Unsupported, "the simulator ran out of host memory"));
  } catch (const Error &error) {
    endProgram(error);
  }
}

int unsupported(const char *symbol) {
  return api([&](Runtime &runtime) {
    runtime.report(Status::Unsupported, llvm::demangle(symbol) + " is not supported");
    throw Refusal{hipErrorNotSupported};
  });
}

void Runtime::report(Status status, const std::string &message) {
  if (!reported.insert(message).second) return;
  print(message);
  if (status != Status::Success) recordFailure(settings.recordFile, {status, message});
}

const Gpu &Runtime::gpu() {
  if (chosenGpu) return *chosenGpu;
  if (!settings.arch.empty())
    chosenGpu = &gpuNamed(settings.arch);
  else
    chosenGpu = registered.empty() ? &gpuNamed(DefaultTarget) : &registered.front()->preferredGpu();
  return *chosenGpu;
}

const sim::Module &Runtime::load(Binary &binary) { return binary.load(memory, gpu()); }

std::pair<const sim::Module &, const Kernel &> Runtime::kernel(const void *function) {
  auto found = functions.find(function);
  require(found != functions.end(), hipErrorInvalidDeviceFunction);
  const sim::Module &module = load(*found->second.binary);
  const Kernel *kernel = module.code().findKernel(found->second.name);
  if (!kernel) report(Status::BadInput, "the program holds no code for " + llvm::demangle(found->second.name));
  require(kernel, hipErrorInvalidDeviceFunction);
  return {module, *kernel};
}

std::span<char> Runtime::variable(const void *symbol) {
  auto found = variables.find(symbol);
  require(found != variables.end(), hipErrorInvalidSymbol);
  load(*found->second.binary);
  std::optional<std::span<char>> bytes = found->second.binary->findVariable(found->second.name);
  require(bytes.has_value(), hipErrorInvalidSymbol);
  return *bytes;
}

void *Runtime::allocate(size_t size, sim::RegionKind kind, unsigned flags, const char *variable) {
  void *start = memory.allocate(size, kind);
  require(start, hipErrorOutOfMemory);
  track({reinterpret_cast<uint64_t>(start), size, kind}, flags, variable);
  return start;
}

void Runtime::track(const sim::Region &region, unsigned flags, const char *variable) {
  std::string name =
      variable ? "managed variable " + llvm::demangle(variable) : "buffer " + std::to_string(++bufferCount);
  allocations[reinterpret_cast<void *>(region.address)] = {region, flags, std::move(name), variable != nullptr};
}

Stream &Runtime::stream(hipStream_t handle) {
  // The null stream, hipStreamLegacy and hipStreamPerThread are 0, 1 and 2.
  return handle <= hipStreamPerThread ? defaultStream : streams[handle];
}

void Runtime::submit(hipStream_t handle, Work work) {
  if (Capture *capture = stream(handle).capture.get())
    capture->graph.push_back(std::move(work));
  else
    work();
}

void Runtime::recordEvent(hipEvent_t handle, hipStream_t streamHandle) {
  Event &event = events[handle];
  event.capture = stream(streamHandle).capture;
  if (!event.capture.expired()) return;
  event.recorded = std::chrono::steady_clock::now();
  event.activitiesBefore = timeline.size();
}

void Runtime::note(const Activity &activity) {
  if (settings.modelEvents) timeline.push_back(activity);
}

const Card &Runtime::card() {
  if (!chosenCard) chosenCard = settings.card.empty() ? cardOf(gpu()) : cardNamed(settings.card);
  if (chosenCard->gpu != &gpu())
    throw Error(Status::BadInput, "the card " + chosenCard->name + " is a " + std::string(chosenCard->gpu->name) +
                                      ", but the program runs on " + std::string(gpu().name));
  return *chosenCard;
}

} // namespace regwave::hip
