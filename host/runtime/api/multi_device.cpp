// Launching a kernel on each of several devices with one call.
#include "host/runtime/api/launches.h"
#include "host/runtime/runtime.h"

#include "pipeline/hip_5_2/include/regwave/hip_5_2/later_types.h"

#include "llvm/ADT/STLExtras.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

hipLaunchParams partOf(const hipLaunchParams &part) { return part; }

hipLaunchParams partOf(const hipFunctionLaunchParams &part) {
  return {part.function,
          {part.gridDimX, part.gridDimY, part.gridDimZ},
          {part.blockDimX, part.blockDimY, part.blockDimZ},
          part.kernelParams,
          part.sharedMemBytes,
          part.hStream};
}

/// The word in which the grids count their arrivals. Like ROCm, this keeps one for each device that may come first.
uint64_t barrierOf(Runtime &runtime, unsigned device) {
  static constinit std::array<uint64_t, RunSettings::MaxDevices> words{};
  [[maybe_unused]] static const bool isAdopted =
      runtime.memory.adopt({addressOf(words.data()), sizeof words, sim::RegionKind::Launch});
  return addressOf(&words[device]);
}

void placeGrids(std::span<KernelLaunch> launches, uint64_t barrier) {
  GridPlace place{.barrier = barrier, .count = static_cast<uint32_t>(launches.size())};
  for (KernelLaunch &launch : launches) {
    launch.place = place;
    uint64_t items = 1;
    for (unsigned axis = 0; axis < 3; ++axis) items *= uint64_t{launch.grid[axis]} * launch.workgroup[axis];
    ++place.index, place.workItemsBefore += items;
  }
  for (KernelLaunch &launch : launches) launch.place.workItemsInAll = place.workItemsBefore;
}

void waitForEach(Runtime &runtime, std::span<const hipStream_t> streams) {
  Tasks work;
  for (const hipStream_t stream : streams) work.append(runtime.streams.workOf(runtime.streams[stream]));
  runtime.queues.wait(work);
}

/// Checks all the launches before it starts any, since one that started alone might wait for the others for ever.
template <class Part> hipError_t launchOnEach(const Part *parts, size_t count, unsigned flags, bool isCooperative) {
  constexpr unsigned NoPreSync = hipCooperativeLaunchMultiDeviceNoPreSync;
  constexpr unsigned NoPostSync = hipCooperativeLaunchMultiDeviceNoPostSync;
  return api([&](Runtime &runtime) {
    require(parts && count > 0 && count <= runtime.devices.size() && flags <= (NoPreSync | NoPostSync));
    std::vector<KernelLaunch> launches;
    std::vector<hipStream_t> streams;
    std::vector<unsigned> devices;
    for (const Part &given : std::span(parts, count)) {
      const hipLaunchParams part = partOf(given);
      require(part.stream, hipErrorInvalidHandle);
      const unsigned device = deviceOfLaunchStream(runtime, part.stream);
      require(!llvm::is_contained(devices, device), hipErrorInvalidDevice);
      const Configuration configuration{part.gridDim, part.blockDim, part.sharedMem, isCooperative, false, device};
      launches.push_back(makeLaunch(runtime, part.func, configuration, part.args));
      streams.push_back(part.stream);
      devices.push_back(device);
    }
    if (isCooperative) placeGrids(launches, barrierOf(runtime, devices.front()));

    if (!(flags & NoPreSync)) waitForEach(runtime, streams);
    for (auto [launch, stream] : llvm::zip(launches, streams))
      runtime.streams.submit(runtime.streams[stream], std::move(launch));
    if (!(flags & NoPostSync)) waitForEach(runtime, streams);
  });
}

} // namespace

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *parts, int count, unsigned flags) {
  return launchOnEach(parts, count, flags, /*isCooperative=*/false);
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *parts, int count, unsigned flags) {
  return launchOnEach(parts, count, flags, /*isCooperative=*/true);
}

REGWAVE_EXPORT hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams *parts, unsigned count,
                                                                      unsigned flags) {
  return launchOnEach(parts, count, flags, /*isCooperative=*/true);
}
