// The ways to launch a kernel, which all end in execute().
#include "host/launch/arguments.h"
#include "host/launch/device_memory.h"
#include "host/launch/records.h"
#include "host/runtime/digests.h"
#include "host/runtime/limits.h"
#include "host/runtime/runtime.h"
#include "host/runtime/saved_launch.h"
#include "simulator/checks/checks.h"
#include "simulator/observers/approximations.h"
#include "simulator/timing/profiler.h"
#include "target/card.h"

#include <atomic>
#include <cinttypes>
#include <unistd.h>
#include <utility>

using namespace regwave;
using namespace regwave::hip;

namespace {

struct Configuration {
  dim3 grid, workgroup;
  size_t dynamicLdsBytes;
  hipStream_t stream;
  bool cooperative = false;
};

/// `kernel<<<...>>>(arguments)` pushes, evaluates the arguments, which may launch too, and pops. The stack is plain
/// data so that it still works in a destructor that runs after those of the thread's own variables.
struct ConfigurationStack {
  std::array<Configuration, 64> entries;
  size_t depth = 0;
};
thread_local ConfigurationStack configurations;

/// `pointers` has the address of each argument.
ArgumentValues argumentsAt(const Kernel &kernel, void **pointers) {
  ArgumentValues values;
  for (const KernelArgument &argument : kernel.arguments) {
    if (argument.isHidden()) continue;
    require(pointers && *pointers);
    values.emplace_back(static_cast<const char *>(*pointers++), argument.size);
  }
  return values;
}

/// `extra` is a list of keys and values that gives the arguments already laid out.
ArgumentValues argumentsIn(const Kernel &kernel, void **extra) {
  const char *buffer = nullptr;
  const size_t *size = nullptr;
  for (; *extra != HIP_LAUNCH_PARAM_END; extra += 2) {
    require(*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER || *extra == HIP_LAUNCH_PARAM_BUFFER_SIZE);
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER)
      buffer = static_cast<const char *>(extra[1]);
    else
      size = static_cast<const size_t *>(extra[1]);
  }
  require(buffer && size);
  return unpackArguments(kernel, {buffer, *size});
}

sim::Launch describe(Runtime &runtime, const void *function, const Configuration &configuration,
                     std::string_view arguments) {
  auto [module, kernel] = runtime.kernel(function);
  const auto &[grid, workgroup, dynamicLdsBytes, stream, cooperative] = configuration;
  return {.module = module,
          .kernel = kernel,
          .grid = {grid.x, grid.y, grid.z},
          .workgroup = {workgroup.x, workgroup.y, workgroup.z},
          .arguments = arguments,
          .dynamicLdsBytes = static_cast<uint32_t>(std::min<size_t>(dynamicLdsBytes, UINT32_MAX)),
          .stackBytes = runtime.stackBytes,
          .perturbation = runtime.settings.perturbation};
}

/// The real runtime's answer to a launch that the simulator has refused.
hipError_t codeFor(const sim::Launch &launch) {
  const auto [x, y, z] = launch.workgroup;
  const double size = static_cast<double>(x) * y * z;
  const ResourceUse &use = launch.kernel.resources;
  if (size > Gpu::MaxWorkgroupSize) return hipMajor() == 6 ? hipErrorInvalidValue : hipErrorInvalidConfiguration;
  if (size > use.maxWorkgroupSize) return hipErrorLaunchFailure;
  if (uint64_t{launch.dynamicLdsBytes} + use.ldsBytes > launch.module.code().gpu->ldsPerWorkgroup)
    return hipErrorInvalidValue;
  return hipErrorInvalidConfiguration;
}

void validate(Runtime &runtime, const sim::Launch &launch) {
  try {
    sim::validate(launch);
  } catch (const Error &error) {
    // Correct programs launch an empty grid for an empty input, and ignore the error.
    runtime.report(launch.workgroupCount() == 0 ? Status::Success : error.status, error.what());
    throw Refusal{codeFor(launch)};
  }
}

void requireStatedGrid(Runtime &runtime, const void *function, dim3 grid, hipError_t otherwise) {
  if (!isPastMaxGrid(grid)) return;
  runtime.report(Status::BadInput, "cannot launch " + runtime.kernel(function).second.readableName() +
                                       ": the grid is past the limit of 2^31 - 1 x 65536 x 65536 workgroups");
  throw Refusal{otherwise};
}

void requireRoomTogether(Runtime &runtime, const Kernel &kernel, const Configuration &configuration) {
  const auto &[grid, workgroup, dynamicLdsBytes, stream, cooperative] = configuration;
  const double size = static_cast<double>(workgroup.x) * workgroup.y * workgroup.z;
  require(size <= Gpu::MaxWorkgroupSize, hipErrorInvalidConfiguration);
  if (size == 0 || size > kernel.resources.maxWorkgroupSize) return; // No launch may have that size.
  require(static_cast<double>(grid.x) * grid.y * grid.z <=
              workgroupsOnCard(runtime.card(), kernel.resources, size, dynamicLdsBytes),
          hipErrorCooperativeLaunchTooLarge);
}

constexpr const char *ClearLine = "\r\033[K";
std::atomic<bool> progressIsShown = false;

void showProgress(const sim::Launch &launch, uint64_t finished) {
  progressIsShown = true;
  std::fprintf(stderr, "%sregwave: %.40s: %" PRIu64 " of %" PRIu64 " workgroups", ClearLine,
               launch.kernel.readableName().c_str(), finished, launch.workgroupCount());
}

sim::Translate translatePolicy(const std::string &name) {
  if (name.empty() || name == "auto") return sim::Translate::Auto;
  if (name == "never") return sim::Translate::Never;
  if (name == "always") return sim::Translate::Always;
  throw Error(Status::BadInput, "REGWAVE_TRANSLATE must be auto, never or always, not '" + name + "'");
}

void runWithProgress(Runtime &runtime, const sim::Launch &launch, std::span<sim::Observer *const> observers) {
  struct ProgressEraser {
    ~ProgressEraser() {
      if (progressIsShown.exchange(false)) std::fputs(ClearLine, stderr);
    }
  } eraser;
  static const bool isTerminal = isatty(STDERR_FILENO);
  sim::run(runtime.memory, launch,
           {.threads = runtime.settings.threads,
            .maxInstructions = runtime.settings.maxInstructions,
            .progress = isTerminal ? showProgress : nullptr,
            .translate = translatePolicy(runtime.settings.translate)},
           observers);
}

/// Null if none is wanted. They last as long as the program, so that a kernel's next launch repeats no finding.
sim::Checks *checksOf(Runtime &runtime) {
  static const sim::CheckSet enabled = sim::parseChecks(runtime.settings.checks);
  static auto *const checks = !enabled.any() ? nullptr : new sim::Checks(enabled, [&](const sim::Finding &finding) {
    if (progressIsShown) std::fputs(ClearLine, stderr);
    runtime.report(Status::Success, finding.text());
    recordFinding(runtime.settings.recordFile, finding);
  });
  return checks;
}

void runWatched(Runtime &runtime, const sim::Launch &launch, std::vector<sim::Observer *> observers) {
  sim::Checks *checks = checksOf(runtime);
  if (checks) observers.push_back(checks);
  const uint64_t omittedBefore = checks ? checks->omitted() : 0;
  try {
    runWithProgress(runtime, launch, observers);
  } catch (const sim::Stop &stop) {
    if (!stop.finding.check.empty()) recordFinding(runtime.settings.recordFile, stop.finding);
    throw;
  }
  if (checks) recordOmittedFindings(runtime.settings.recordFile, checks->omitted() - omittedBefore);
}

sim::Profile runProfiled(Runtime &runtime, const sim::Launch &launch, sim::Counters &counters) {
  if (runtime.settings.sampleOnly)
    return sim::profileBySample(runtime.memory, launch, runtime.card(),
                                {.threads = 1, .maxInstructions = runtime.settings.maxInstructions});
  sim::Profiler profiler(launch, runtime.card());
  runWatched(runtime, launch, {&counters, &profiler});
  return profiler.profile();
}

void execute(Runtime &runtime, const sim::Launch &launch) {
  if (runtime.settings.listApproximate) {
    sim::Approximations approximations;
    runWatched(runtime, launch, {&approximations});
    for (const auto &[mnemonic, count] : approximations.executed)
      runtime.report(Status::Success, "approximate: " + mnemonic + " in " + launch.kernel.readableName());
    return;
  }
  if (!runtime.settings.measure) return runWatched(runtime, launch, {});
  sim::Counters counters;
  const sim::Profile profile = runProfiled(runtime, launch, counters);
  runtime.note({.profile = profile});
  const sim::Breakdown breakdown = sim::modelLaunch(profile, runtime.card(), runtime.card().rates);
  LaunchRecord record{launch.kernel.name, counters.counts, sim::totalOf(breakdown), {}, breakdown};
  record.workgroupSize = launch.workgroupSize();
  if (runtime.settings.digestMemory) record.digests = digestMemory(runtime);
  recordLaunch(runtime.settings.recordFile, record);
}

void launch(Runtime &runtime, const void *function, const Configuration &configuration, void **values,
            void **extra = nullptr) {
  require(!values || !extra);
  const Kernel &kernel = runtime.kernel(function).second;
  std::string arguments = packArguments(kernel, extra ? argumentsIn(kernel, extra) : argumentsAt(kernel, values));
  if (configuration.cooperative) requireRoomTogether(runtime, kernel, configuration);
  // RDNA4 gives a wave its workgroup's y and z in 16 bits each. Other GPUs run grids past the stated limits.
  if (runtime.gpu().architecture == Architecture::Rdna4)
    requireStatedGrid(runtime, function, {1, configuration.grid.y, configuration.grid.z}, hipErrorInvalidConfiguration);
  validate(runtime, describe(runtime, function, configuration, arguments));
  runtime.services.totalMemory = totalMemory(runtime.card());
  runtime.submit(configuration.stream, [&runtime, function, configuration, arguments = std::move(arguments)] {
    sim::Launch described = describe(runtime, function, configuration, arguments);
    runtime.services.offer(described, configuration.cooperative);
    executeAndSave(runtime, described, configuration.cooperative, [&] { execute(runtime, described); });
  });
}

} // namespace

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 workgroup, size_t dynamicLdsBytes, hipStream_t stream) {
  if (configurations.depth == configurations.entries.size()) return lastError() = hipErrorInvalidConfiguration;
  configurations.entries[configurations.depth++] = {grid, workgroup, dynamicLdsBytes, stream};
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *workgroup, size_t *dynamicLdsBytes, hipStream_t *stream) {
  if (configurations.depth == 0) return lastError() = hipErrorMissingConfiguration;
  const Configuration &top = configurations.entries[--configurations.depth];
  std::tie(*grid, *workgroup, *dynamicLdsBytes, *stream) =
      std::tie(top.grid, top.workgroup, top.dynamicLdsBytes, top.stream);
  return hipSuccess;
}

hipError_t hipExtLaunchKernel(const void *function, dim3 grid, dim3 workgroup, void **arguments, size_t dynamicLdsBytes,
                              hipStream_t stream, hipEvent_t start, hipEvent_t stop, int) {
  return api([&](Runtime &runtime) {
    if (start) runtime.recordEvent(start, stream);
    launch(runtime, function, {grid, workgroup, dynamicLdsBytes, stream}, arguments);
    if (stop) runtime.recordEvent(stop, stream);
  });
}

hipError_t hipLaunchKernel(const void *function, dim3 grid, dim3 workgroup, void **arguments, size_t dynamicLdsBytes,
                           hipStream_t stream) {
  return hipExtLaunchKernel(function, grid, workgroup, arguments, dynamicLdsBytes, stream, nullptr, nullptr, 0);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned x,
                                 unsigned y, unsigned z, unsigned dynamicLdsBytes, hipStream_t stream, void **arguments,
                                 void **extra) {
  return api([&](Runtime &runtime) {
    requireStatedGrid(runtime, function, {gridX, gridY, gridZ}, hipErrorInvalidValue);
    launch(runtime, function, {{gridX, gridY, gridZ}, {x, y, z}, dynamicLdsBytes, stream}, arguments, extra);
  });
}

/// Unlike the other launches, this counts the grid in work-items.
REGWAVE_EXPORT hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t itemsX, uint32_t itemsY,
                                                   uint32_t itemsZ, uint32_t x, uint32_t y, uint32_t z,
                                                   size_t dynamicLdsBytes, hipStream_t stream, void **arguments,
                                                   void **extra, hipEvent_t start, hipEvent_t stop, uint32_t) {
  return api([&](Runtime &runtime) {
    require(itemsX && itemsY && itemsZ && x && y && z, hipErrorInvalidConfiguration);
    const dim3 workgroup(std::min(x, itemsX), std::min(y, itemsY), std::min(z, itemsZ));
    if (itemsX % workgroup.x || itemsY % workgroup.y || itemsZ % workgroup.z) {
      runtime.report(Status::Unsupported, "a grid that ends in part of a workgroup is not supported");
      throw Refusal{hipErrorInvalidValue};
    }
    const dim3 grid(itemsX / workgroup.x, itemsY / workgroup.y, itemsZ / workgroup.z);
    if (start) runtime.recordEvent(start, stream);
    launch(runtime, function, {grid, workgroup, dynamicLdsBytes, stream}, arguments, extra);
    if (stop) runtime.recordEvent(stop, stream);
  });
}

hipError_t hipLaunchCooperativeKernel(const void *function, dim3 grid, dim3 workgroup, void **arguments,
                                      unsigned dynamicLdsBytes, hipStream_t stream) {
  return api([&](Runtime &runtime) {
    launch(runtime, function, {grid, workgroup, dynamicLdsBytes, stream, /*cooperative=*/true}, arguments);
  });
}

REGWAVE_EXPORT hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                                           unsigned gridZ, unsigned x, unsigned y, unsigned z,
                                                           unsigned dynamicLdsBytes, hipStream_t stream,
                                                           void **arguments) {
  return hipLaunchCooperativeKernel(static_cast<const void *>(function), {gridX, gridY, gridZ}, {x, y, z}, arguments,
                                    dynamicLdsBytes, stream);
}
