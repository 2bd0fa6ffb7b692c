#include "simulator/launch.h"

#include "simulator/execute/workgroup.h"
#include "support/error.h"

#include "llvm/Support/Threading.h"

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <mutex>
#include <thread>

namespace regwave::sim {
namespace {

using Clock = std::chrono::steady_clock;
using Listeners = std::vector<std::unique_ptr<Listener>>;

/// The hardware's limit on a wave's scratch, shared between its lanes.
constexpr uint64_t MaxScratchBytesPerWave = 8191 * 1024;

std::string describe(const Extent &extent) {
  return std::to_string(extent[0]) + " x " + std::to_string(extent[1]) + " x " + std::to_string(extent[2]);
}

/// Keeps the program's rounding mode and denormal flags out of the simulation, and the simulation's out of the program.
class DefaultFloatingPoint {
public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved); }

private:
  std::fenv_t saved{};
};

/// Hands out workgroups in order, as the hardware does, so one that waits for an earlier one makes progress.
class Scheduler {
public:
  Scheduler(Memory &memory, const Launch &launch, const RunOptions &options, unsigned threads)
      : dispatch(memory, launch), options(options), total(launch.workgroupCount()),
        batch(std::clamp<uint64_t>(total / (64 * threads), 1, 32)) {
    state.maxInstructions = options.maxInstructions;
  }

  void work(const Listeners &listeners, bool reportsProgress) {
    const DefaultFloatingPoint floatingPoint;
    uint64_t number = 0;
    try {
      Workgroup workgroup(dispatch, state, listeners);
      while (!state.stopped && (number = next.fetch_add(batch)) < total) {
        if (reportsProgress) showProgress(number);
        for (const uint64_t end = std::min(number + batch, total); number < end; ++number) workgroup.run(number);
      }
    } catch (...) {
      const std::scoped_lock lock(failureMutex);
      if (!failure || number < failedWorkgroup) failure = std::current_exception(), failedWorkgroup = number;
      state.stopped = true;
    }
  }

  std::exception_ptr failure;

private:
  void showProgress(uint64_t finished) {
    if (!options.progress || Clock::now() - lastProgress < std::chrono::seconds(1)) return;
    options.progress(dispatch.launch, finished);
    lastProgress = Clock::now();
  }

  const Dispatch dispatch;
  const RunOptions &options;
  const uint64_t total, batch;
  LaunchState state;
  std::atomic<uint64_t> next = 0;
  Clock::time_point lastProgress = Clock::now();
  std::mutex failureMutex;
  uint64_t failedWorkgroup = 0;
};

} // namespace

void validate(const Launch &launch) {
  using std::to_string;
  auto refuse = [&](const std::string &reason) {
    throw Error(Status::BadInput, "cannot launch " + launch.kernel.readableName() + ": " + reason);
  };
  const ResourceUse &resources = launch.kernel.resources;
  if (std::ranges::min(launch.grid) == 0) refuse("the grid of " + describe(launch.grid) + " workgroups is empty");
  if (std::ranges::min(launch.workgroup) == 0) refuse("the workgroup of " + describe(launch.workgroup) + " is empty");
  if (std::ranges::max(launch.workgroup) > resources.maxWorkgroupSize ||
      launch.workgroupSize() > resources.maxWorkgroupSize)
    refuse("a workgroup of " + describe(launch.workgroup) + " work-items is past its launch bound of " +
           to_string(resources.maxWorkgroupSize));
  if (launch.workgroupSize() < resources.minWorkgroupSize)
    refuse("it requires workgroups of " + to_string(resources.minWorkgroupSize) + " work-items");
  for (unsigned axis = 0; axis < 3; ++axis)
    if (uint64_t{launch.grid[axis]} * launch.workgroup[axis] > UINT32_MAX)
      refuse("the grid is past the limit of 2^32 - 1 work-items along an axis");
  if (uint64_t{launch.grid[0]} * launch.grid[1] > INT64_MAX / launch.grid[2])
    refuse("the grid is past the limit of 2^63 workgroups");

  const uint64_t lds = uint64_t{resources.ldsBytes} + launch.dynamicLdsBytes;
  const unsigned maxLds = launch.module.code().gpu->ldsPerWorkgroup;
  if (lds > maxLds) refuse(to_string(lds) + " bytes of LDS are past the limit of " + to_string(maxLds));
  const uint64_t scratch = scratchBytesPerLane(launch), maxScratch = MaxScratchBytesPerWave / resources.waveSize;
  if (scratch > maxScratch)
    refuse(to_string(scratch) + " bytes of scratch for each lane are past the limit of " + to_string(maxScratch));
}

void run(Memory &memory, const Launch &launch, const RunOptions &options, std::span<Observer *const> observers) {
  validate(launch);
  static const unsigned cores = llvm::hardware_concurrency().compute_thread_count();
  const unsigned threads = std::min<uint64_t>(options.threads ? options.threads : cores, launch.workgroupCount());
  std::vector<Listeners> listeners(threads);
  for (Listeners &ofThread : listeners)
    for (Observer *observer : observers) ofThread.push_back(observer->listen(launch));

  Scheduler scheduler(memory, launch, options, threads);
  {
    std::vector<std::jthread> helpers;
    for (unsigned i = 1; i < threads; ++i) helpers.emplace_back([&, i] { scheduler.work(listeners[i], false); });
    scheduler.work(listeners[0], true);
  }
  if (scheduler.failure) std::rethrow_exception(scheduler.failure);
  for (const Listeners &ofThread : listeners)
    for (const auto &listener : ofThread) listener->finished();
}

} // namespace regwave::sim
