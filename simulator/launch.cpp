#include "simulator/launch.h"

#include "simulator/execute/crew.h"
#include "simulator/execute/workgroup.h"
#include "simulator/translate/translator.h"
#include "support/error.h"

#include "llvm/Support/Threading.h"

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <deque>
#include <mutex>

namespace regwave::sim {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint64_t MaxResidentWaves = 16384, MaxThreads = 4096;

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

/// Hands out workgroups in order. One that waits for another is set aside while its thread starts more, up to about
/// as many as a GPU holds at once.
class Scheduler {
public:
  Scheduler(Memory &memory, const Launch &launch, const RunOptions &options, unsigned threads,
            std::span<Observer *const> observers)
      : dispatch(memory, launch, !observers.empty()), options(options), observers(observers),
        total(options.onlyWorkgroups.empty() ? launch.workgroupCount() : options.onlyWorkgroups.size()),
        batch(std::clamp<uint64_t>(total / (64 * threads), 1, 32)) {
    state.maxInstructions = options.maxInstructions;
    state.translate =
        observers.empty() && !launch.perturbation && canTranslate() ? options.translate : Translate::Never;
    if (state.translate == Translate::Auto) launch.module.translator().launchStarted(launch.kernel);
  }

  void work(bool reportsProgress) {
    const DefaultFloatingPoint floatingPoint;
    std::vector<Workgroup *> vacant, waiting;
    const Workgroup *running = nullptr;
    auto finishes = [&](Workgroup *workgroup) {
      running = workgroup;
      const bool finished = workgroup->advance();
      if (finished) vacant.push_back(workgroup);
      return finished;
    };
    try {
      for (uint64_t number = 0, end = 0; !state.stopped;) {
        if (number == end && end < total) {
          number = std::min(next.fetch_add(batch), total), end = std::min(number + batch, total);
          if (reportsProgress) showProgress(number);
        }
        if (number < end && waiting.size() * dispatch.wavesPerWorkgroup < MaxResidentWaves) {
          Workgroup *workgroup = take(vacant);
          workgroup->start(options.onlyWorkgroups.empty() ? number : options.onlyWorkgroups[number]);
          ++number;
          if (!finishes(workgroup)) {
            waiting.push_back(workgroup);
            continue;
          }
        } else if (waiting.empty()) {
          return;
        }
        std::erase_if(waiting, finishes);
      }
    } catch (...) {
      fail(running ? running->number : 0);
    }
  }

  void finish() {
    if (failure) std::rethrow_exception(failure);
    for (const Workgroup &workgroup : workgroups)
      for (const auto &listener : workgroup.listeners) listener->finished();
  }

private:
  Workgroup *take(std::vector<Workgroup *> &vacant) {
    if (!vacant.empty()) {
      Workgroup *workgroup = vacant.back();
      vacant.pop_back();
      return workgroup;
    }
    const std::scoped_lock lock(mutex);
    std::vector<std::unique_ptr<Listener>> listeners;
    listeners.reserve(observers.size());
    for (Observer *observer : observers) listeners.push_back(observer->listen(dispatch.launch));
    return &workgroups.emplace_back(dispatch, state, std::move(listeners));
  }

  void fail(uint64_t workgroup) {
    const std::scoped_lock lock(mutex);
    if (!failure || workgroup < failedWorkgroup) failure = std::current_exception(), failedWorkgroup = workgroup;
    state.stopped = true;
  }

  void showProgress(uint64_t finished) {
    if (!options.progress || Clock::now() - lastProgress < std::chrono::seconds(1)) return;
    options.progress(dispatch.launch, finished);
    lastProgress = Clock::now();
  }

  const Dispatch dispatch;
  const RunOptions &options;
  const std::span<Observer *const> observers;
  const uint64_t total, batch;
  LaunchState state;
  std::atomic<uint64_t> next = 0;
  Clock::time_point lastProgress = Clock::now();
  std::mutex mutex;
  std::deque<Workgroup> workgroups;
  std::exception_ptr failure;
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
  const unsigned threads =
      std::min<uint64_t>({options.threads ? options.threads : cores, launch.workgroupCount(), MaxThreads});
  for (Observer *observer : observers) observer->launchStarted(memory, launch);
  Scheduler scheduler(memory, launch, options, threads, observers);
  workTogether(threads - 1, [&](bool isCaller) { scheduler.work(/*reportsProgress=*/isCaller); });
  scheduler.finish();
}

} // namespace regwave::sim
