// The ways to launch a kernel.
#include "host/runtime/api/launches.h"

#include "host/launch/arguments.h"
#include "host/runtime/api/events.h"
#include "host/runtime/limits.h"
#include "host/runtime/order/running_launch.h"
#include "host/runtime/runtime.h"

#include "llvm/Support/MathExtras.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

/// `kernel<<<...>>>(arguments)` pushes, evaluates the arguments, which may launch too, and pops. The stack is plain
/// data so that it still works in a destructor that runs after those of the thread's own variables.
struct ConfigurationStack {
  std::array<std::pair<Configuration, hipStream_t>, 64> entries;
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
    launch.workgroupCount() ? runtime.reports.fail(error.status, error.what()) : runtime.reports.note(error.what());
    throw Refusal{codeFor(launch)};
  }
}

void requireStatedGrid(Runtime &runtime, const void *function, dim3 grid, hipError_t otherwise) {
  if (!isPastMaxGrid(grid)) return;
  runtime.reports.fail(Status::BadInput, "cannot launch " +
                                             runtime.kernel(function, currentDevice()).second.readableName() +
                                             ": the grid is past the limit of 2^31 - 1 x 65536 x 65536 workgroups");
  throw Refusal{otherwise};
}

void requireRoomTogether(Runtime &runtime, const Kernel &kernel, const Configuration &configuration) {
  const auto &[grid, workgroup, dynamicLdsBytes, isCooperative, remainder] = configuration;
  const double size = static_cast<double>(workgroup.x) * workgroup.y * workgroup.z;
  require(size <= Gpu::MaxWorkgroupSize, hipErrorInvalidConfiguration);
  if (size == 0 || size > kernel.resources.maxWorkgroupSize) return; // No launch may have that size.
  require(static_cast<double>(grid.x) * grid.y * grid.z <=
              workgroupsOnCard(runtime.card(), kernel.resources, size, dynamicLdsBytes),
          hipErrorCooperativeLaunchTooLarge);
}

void submitLaunch(Runtime &runtime, KernelLaunch launch, hipStream_t stream, hipEvent_t start = nullptr,
                  hipEvent_t stop = nullptr) {
  if (start) recordEvent(runtime, start, stream);
  runtime.streams.submit(runtime.streams[stream], std::move(launch));
  if (stop) recordEvent(runtime, stop, stream);
}

} // namespace

KernelLaunch hip::makeLaunch(Runtime &runtime, const void *function, const Configuration &configuration, void **values,
                             void **extra) {
  const auto &[grid, workgroup, dynamicLdsBytes, isCooperative, remainder] = configuration;
  require(!values || !extra);
  const Kernel &kernel = runtime.kernel(function, currentDevice()).second;
  KernelLaunch launch{function,
                      {grid.x, grid.y, grid.z},
                      {workgroup.x, workgroup.y, workgroup.z},
                      static_cast<uint32_t>(std::min<size_t>(dynamicLdsBytes, UINT32_MAX)),
                      packArguments(kernel, extra ? argumentsIn(kernel, extra) : argumentsAt(kernel, values)),
                      remainder,
                      isCooperative};
  if (isCooperative) requireRoomTogether(runtime, kernel, configuration);
  // RDNA4 gives a wave its workgroup's y and z in 16 bits each. Other GPUs run grids past the stated limits.
  if (runtime.gpu().architecture == Architecture::Rdna4)
    requireStatedGrid(runtime, function, {1, grid.y, grid.z}, hipErrorInvalidConfiguration);
  validate(runtime, simulated(runtime, launch, currentDevice()));
  return launch;
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 workgroup, size_t dynamicLdsBytes, hipStream_t stream) {
  if (configurations.depth == configurations.entries.size()) return lastError() = hipErrorInvalidConfiguration;
  configurations.entries[configurations.depth++] = {{grid, workgroup, dynamicLdsBytes}, stream};
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *workgroup, size_t *dynamicLdsBytes, hipStream_t *stream) {
  if (configurations.depth == 0) return lastError() = hipErrorMissingConfiguration;
  const auto &[top, topStream] = configurations.entries[--configurations.depth];
  std::tie(*grid, *workgroup, *dynamicLdsBytes, *stream) =
      std::tie(top.grid, top.workgroup, top.dynamicLdsBytes, topStream);
  return hipSuccess;
}

hipError_t hipExtLaunchKernel(const void *function, dim3 grid, dim3 workgroup, void **arguments, size_t dynamicLdsBytes,
                              hipStream_t stream, hipEvent_t start, hipEvent_t stop, int) {
  return api([&](Runtime &runtime) {
    submitLaunch(runtime, makeLaunch(runtime, function, {grid, workgroup, dynamicLdsBytes}, arguments), stream, start,
                 stop);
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
    const Configuration configuration{{gridX, gridY, gridZ}, {x, y, z}, dynamicLdsBytes};
    submitLaunch(runtime, makeLaunch(runtime, function, configuration, arguments, extra), stream);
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
    const dim3 grid(llvm::divideCeil(itemsX, workgroup.x), llvm::divideCeil(itemsY, workgroup.y),
                    llvm::divideCeil(itemsZ, workgroup.z));
    const Configuration configuration{.grid = grid,
                                      .workgroup = workgroup,
                                      .dynamicLdsBytes = dynamicLdsBytes,
                                      .remainder = {itemsX % workgroup.x, itemsY % workgroup.y, itemsZ % workgroup.z}};
    submitLaunch(runtime, makeLaunch(runtime, function, configuration, arguments, extra), stream, start, stop);
  });
}

hipError_t hipLaunchCooperativeKernel(const void *function, dim3 grid, dim3 workgroup, void **arguments,
                                      unsigned dynamicLdsBytes, hipStream_t stream) {
  return api([&](Runtime &runtime) {
    const Configuration configuration{grid, workgroup, dynamicLdsBytes, /*isCooperative=*/true};
    submitLaunch(runtime, makeLaunch(runtime, function, configuration, arguments), stream);
  });
}

REGWAVE_EXPORT hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                                           unsigned gridZ, unsigned x, unsigned y, unsigned z,
                                                           unsigned dynamicLdsBytes, hipStream_t stream,
                                                           void **arguments) {
  return hipLaunchCooperativeKernel(static_cast<const void *>(function), {gridX, gridY, gridZ}, {x, y, z}, arguments,
                                    dynamicLdsBytes, stream);
}
