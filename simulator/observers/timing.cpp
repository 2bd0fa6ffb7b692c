// A launch takes as long as the slowest of these:
//
// - its workgroups' own critical paths, which overlap only as far as occupancy keeps workgroups resident;
// - the busiest unit of a compute unit;
// - the bytes that miss the L1 cache, at the memory's bandwidth.
//
// The listener follows each wave's clock as if the wave ran alone, and adds up the work of each unit.
#include "simulator/observers/timing.h"

#include "simulator/instruction.h"
#include "simulator/isa/rows.h"
#include "target/card.h"

#include <algorithm>
#include <utility>

namespace regwave::sim {
namespace {

/// What is the same for every card. docs/timing-model.md gives each value's source.
namespace device {
constexpr double LaunchSeconds = 2e-6;
constexpr unsigned LineBytes = 128, L1Lines = 256, L1BytesPerCycle = 64, LdsBytesPerCycle = 128;
constexpr unsigned IssueCycles = 4, TakenBranchCycles = 16;
constexpr unsigned ScalarLatency = 50, LdsLatency = 64, L1Latency = 125, MemoryLatency = 600;
} // namespace device

/// The parts of a compute unit that its waves take turns on.
enum Resource { VectorAlus, MatrixCores, ScalarAlu, LdsPort, L1Port, ResourceCount };
constexpr std::array<unsigned, ResourceCount> Copies = {Gpu::SimdsPerComputeUnit, Gpu::SimdsPerComputeUnit, 1, 1, 1};

uint64_t divideUp(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

/// When the operations under one wait counter complete. They return in order.
class InFlight {
public:
  void add() {
    const uint64_t previous = newest();
    completions[++count % completions.size()] = previous;
  }
  uint64_t &newest() { return completions[count % completions.size()]; }
  uint64_t whenAtMost(unsigned outstanding) const {
    return outstanding < completions.size() ? completions[(count - outstanding) % completions.size()] : 0;
  }

private:
  std::array<uint64_t, 64> completions{};
  uint64_t count = 0;
};

struct WaveClock {
  uint64_t now = 0, matrixFree = 0, nextAddress = 0;
  std::array<InFlight, CounterCount> counters;

  InFlight &counterOf(const Instruction &instruction) { return counters[static_cast<unsigned>(instruction.counter)]; }
};

/// Whole numbers, so that the sum over threads does not depend on which thread ran which workgroup.
struct Work {
  std::array<uint64_t, ResourceCount> busyCycles{};
  uint64_t missedLines = 0, pathCycles = 0, longestPath = 0;
};

class TimingListener : public Listener {
public:
  /// An RDNA SIMD takes 32 lanes a cycle, where a CDNA one takes 16.
  TimingListener(Work &total, const Launch &launch)
      : total(total), speedUp(launch.module.code().gpu->isCdna() ? 1 : 128 / launch.kernel.resources.waveSize) {}

  void workgroupStarted(std::span<const Wave> waves) override {
    clocks.assign(waves.size(), {});
    for (const Wave &wave : waves) clocks[wave.index].nextAddress = wave.pc;
    tags.fill(~uint64_t{0});
  }

  void issued(const Wave &wave, const Instruction &instruction) override {
    WaveClock &clock = clocks[wave.index];
    const unsigned cycles = instruction.traits.cycles / (instruction.traits.unit == Unit::Matrix ? 1 : speedUp);
    if (instruction.address != clock.nextAddress) clock.now += device::TakenBranchCycles;
    clock.nextAddress = instruction.address + instruction.size;
    switch (instruction.traits.unit) {
    case Unit::Vector: work.busyCycles[VectorAlus] += cycles; break;
    case Unit::Matrix:
      work.busyCycles[MatrixCores] += cycles;
      clock.matrixFree = std::max(clock.now, clock.matrixFree) + cycles;
      clock.now = clock.matrixFree - cycles + device::IssueCycles / speedUp;
      return;
    case Unit::Scalar:
    case Unit::Branch: ++work.busyCycles[ScalarAlu]; break;
    case Unit::Wait:
      for (unsigned counter = 0; counter < CounterCount; ++counter)
        clock.now = std::max(clock.now, clock.counters[counter].whenAtMost(instruction.wait.limits[counter]));
      break;
    case Unit::VectorMemory: clock.counterOf(instruction).add(); break;
    case Unit::ScalarMemory:
    case Unit::Lds:
      clock.counterOf(instruction).add();
      completeAfter(clock, clock.counterOf(instruction),
                    instruction.traits.unit == Unit::Lds ? device::LdsLatency : device::ScalarLatency);
      break;
    }
    clock.now += cycles;
  }

  void accessed(const Wave &wave, const Instruction &instruction, const MemoryAccess &access) override {
    // The scalar cache is shared between compute units and serves few lines, so it is taken to hit.
    if (instruction.traits.unit == Unit::ScalarMemory) return;
    WaveClock &clock = clocks[wave.index];
    InFlight &counter = clock.counterOf(instruction);
    const unsigned bytes = std::max(access.bytesPerLane, 4u) * std::popcount(access.lanes);
    if (access.space == AddressSpace::Lds) {
      const unsigned cycles = divideUp(bytes, device::LdsBytesPerCycle);
      work.busyCycles[LdsPort] += cycles;
      return completeAfter(clock, counter, device::LdsLatency + cycles);
    }
    const uint64_t missedBefore = work.missedLines;
    const unsigned cycles = std::max<unsigned>(touchLines(wave, access), divideUp(bytes, device::L1BytesPerCycle));
    work.busyCycles[L1Port] += cycles;
    completeAfter(clock, counter,
                  cycles + (work.missedLines > missedBefore ? device::MemoryLatency : device::L1Latency));
  }

  void barrierReleased() override {
    const uint64_t last = latest();
    for (WaveClock &clock : clocks) clock.now = last;
  }

  void workgroupFinished() override {
    for (WaveClock &clock : clocks)
      for (InFlight &counter : clock.counters) clock.now = std::max({clock.now, clock.matrixFree, counter.newest()});
    work.pathCycles += latest();
    work.longestPath = std::max(work.longestPath, latest());
  }

  void finished() override {
    for (unsigned resource = 0; resource < ResourceCount; ++resource)
      total.busyCycles[resource] += work.busyCycles[resource];
    total.missedLines += work.missedLines;
    total.pathCycles += work.pathCycles;
    total.longestPath = std::max(total.longestPath, work.longestPath);
  }

private:
  static void completeAfter(const WaveClock &clock, InFlight &counter, unsigned latency) {
    counter.newest() = std::max(counter.newest(), clock.now + latency);
  }

  uint64_t latest() const { return std::ranges::max_element(clocks, {}, &WaveClock::now)->now; }

  /// Returns the number of lines. Neighbouring lanes in one line share a request.
  unsigned touchLines(const Wave &wave, const MemoryAccess &access) {
    unsigned requests = 0;
    const bool isScratch = access.space == AddressSpace::Scratch;
    // In scratch, each dword of a wide access is in other lines.
    for (unsigned offset = 0; offset < (isScratch ? access.bytesPerLane : 1); offset += 4) {
      uint64_t previous = ~uint64_t{0};
      forEachLane(access.lanes, [&](unsigned lane) {
        const uint64_t address = access.addresses[lane] + offset;
        const uint64_t line = (isScratch ? scratchAddress(wave, lane, address) : address) / device::LineBytes;
        if (std::exchange(previous, line) == line) return;
        ++requests;
        // Hashed, since a direct-mapped cache would suffer conflicts that the real, associative one does not.
        uint64_t &tag = tags[(line * 0x9e3779b97f4a7c15 >> 32) % device::L1Lines];
        work.missedLines += std::exchange(tag, line) != line;
      });
    }
    return requests;
  }

  static uint64_t scratchAddress(const Wave &wave, unsigned lane, uint64_t offset) {
    return (uint64_t{wave.index + 1} << 56) + (offset / 4 * wave.size + lane) * 4;
  }

  Work work;
  Work &total;
  const unsigned speedUp;
  std::vector<WaveClock> clocks;
  std::array<uint64_t, device::L1Lines> tags{};
};

} // namespace

struct TimingModel::Totals {
  Work work;
  uint64_t workgroups, residentWorkgroups;
  Card card;
};

TimingModel::TimingModel(const Launch &launch) {
  validate(launch);
  ResourceUse use = launch.kernel.resources;
  use.ldsBytes += launch.dynamicLdsBytes;
  use.maxWorkgroupSize = launch.workgroupSize();
  const unsigned resident = std::max(residentWorkgroups(*launch.module.code().gpu, use), 1u);
  totals = std::make_unique<Totals>(Totals{{}, launch.workgroupCount(), resident, cardOf(*launch.module.code().gpu)});
}

TimingModel::~TimingModel() = default;

std::unique_ptr<Listener> TimingModel::listen(const Launch &launch) {
  return std::make_unique<TimingListener>(totals->work, launch);
}

double TimingModel::modelledSeconds() const {
  const Work &work = totals->work;
  const uint64_t onBusiestUnit = divideUp(totals->workgroups, totals->card.computeUnits);
  const double workgroups = totals->workgroups;
  double cycles = std::max<double>(work.longestPath,
                                   work.pathCycles / workgroups * divideUp(onBusiestUnit, totals->residentWorkgroups));
  for (unsigned resource = 0; resource < ResourceCount; ++resource)
    cycles = std::max(cycles, work.busyCycles[resource] / workgroups * onBusiestUnit / Copies[resource]);
  const double memorySeconds = work.missedLines * device::LineBytes / (1e9 * totals->card.gigabytesPerSecond);
  return device::LaunchSeconds + std::max(cycles / (1e6 * totals->card.clockMhz), memorySeconds);
}

} // namespace regwave::sim
