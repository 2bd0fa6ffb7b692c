// A profile says how long a wave takes alone, and how much it needs each resource. Resident waves overlap their
// delays but queue for the resources, so they finish together at the pace that the most contended resource allows.
// The grid then takes as many such rounds as the busiest compute unit needs.
#include "simulator/timing/model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace regwave::sim {
namespace {

constexpr double Mebibyte = 1 << 20;

/// How the accesses that miss in their own workgroup's part of L2 are served.
struct FarMemory {
  double latency;      ///< In cycles.
  double fetchedShare; ///< Of their bytes, which do leave L2.
  double bandwidth;
};

// The caches are taken to hold what an earlier run of the launch left, except that a GPU of several dies empties its
// L2 caches between launches.
FarMemory farMemoryOf(const Profile &profile, const Card &card, const Rates &rates, double rounds) {
  const double waves = profile.workgroups * profile.wavesPerWorkgroup;
  const double global = waves * profile.general.use[Resource::BeyondL2];
  const double scratch = waves * profile.scratch.use[Resource::BeyondL2];
  double fetched = global * profile.unsharedFetches;
  const double footprint = std::min(profile.bufferBytes, fetched) + profile.residentScratchBytes;
  const bool fitsInL2 = footprint <= card.l2Mebibytes * Mebibyte;
  if (fitsInL2 && card.dies == 1) return {rates.l2Latency, 0, rates.l2Bandwidth};
  if (fitsInL2) fetched = std::min(fetched, footprint * card.dies);
  const double fetchedShare = global + scratch > 0 ? (fetched + scratch) / (global + scratch) : 0;

  const double inMemory = std::max(1 - card.l3Mebibytes * Mebibyte / footprint, 0.0);
  // Workgroups of the first round wait for a line even when another fetches it.
  const double waits = std::max(fetchedShare, 1 / rounds);
  return {std::lerp(rates.l2Latency, std::lerp(rates.l3Latency, rates.memoryLatency, inMemory), waits), fetchedShare,
          inMemory * rates.l3Bandwidth > rates.memoryBandwidth ? rates.memoryBandwidth / inMemory : rates.l3Bandwidth};
}

/// The cycles of a wave that runs alone.
Breakdown aloneOf(const Profile &profile, const Rates &rates, double farLatency) {
  using enum Cause;
  const struct {
    Delay delay;
    double cycles;
    Cause cause;
  } costs[] = {
      {Delay::Issue, 1, Alu},
      {Delay::MatrixPipe, 1, Matrix},
      {Delay::LdsPort, 1, Lds},
      {Delay::L1Port, 1, Bandwidth},
      {Delay::SlowestWave, 1, Barriers},
      {Delay::Branch, rates.branchCycles, Alu},
      {Delay::Barrier, rates.barrierCycles, Barriers},
      {Delay::Dependence, rates.dependentCycles, Alu},
      {Delay::Scalar, rates.scalarLatency, MemoryLatency},
      {Delay::Lds, rates.ldsLatency, Lds},
      {Delay::L1, rates.l1Latency, MemoryLatency},
      {Delay::L2, rates.l2Latency, MemoryLatency},
      {Delay::BeyondL2, farLatency, MemoryLatency},
      {Delay::Store, rates.storeLatency, MemoryLatency},
  };
  Breakdown cycles{};
  cycles[Launch] = rates.workgroupStartCycles;
  for (const auto &cost : costs) {
    cycles[cost.cause] += cost.cycles * profile.general.delays[cost.delay];
    cycles[Scratch] += cost.cycles * profile.scratch.delays[cost.delay];
  }
  return cycles;
}

/// A resource as the waves of one compute unit see it.
struct Station {
  Resource resource;
  Cause cause;
  unsigned copies;
  double cyclesPerUse;
};

/// The cycles in which each of `waves` finishes, if it takes `alone` by itself and `busy` of those at a station that
/// they share. This is mean value analysis of a closed queue.
double contended(double alone, double busy, unsigned waves) {
  double cycles = alone, queue = 0;
  for (unsigned count = 1; count <= waves; ++count) {
    cycles = std::max(alone, busy) + busy * queue;
    queue = count * busy * (1 + queue) / cycles;
  }
  return cycles;
}

/// The time for which the bottleneck is busy is its own. The rest goes to what the waves wait for while it idles.
Breakdown roundOf(const Profile &profile, const Breakdown &alone, std::span<const Station> stations,
                  double workgroups) {
  const double waves = workgroups * profile.wavesPerWorkgroup;
  double longest = 0;
  Breakdown cycles{}, idle = alone;
  for (const auto &[resource, cause, copies, cyclesPerUse] : stations) {
    const double general = profile.general.use[resource] * cyclesPerUse;
    const double scratch = profile.scratch.use[resource] * cyclesPerUse;
    const unsigned sharers = std::ceil(waves / copies);
    const double time = contended(totalOf(alone), general + scratch, sharers);
    if (time <= longest) continue;
    longest = time;
    cycles = {}, idle = alone;
    cycles[cause] = general * sharers, cycles[Cause::Scratch] = scratch * sharers;
    idle[cause] = std::max(idle[cause] - general, 0.0);
  }
  const double scale = std::max(longest - totalOf(cycles), 0.0) / totalOf(idle);
  std::ranges::transform(cycles, idle, cycles.begin(), [&](double busy, double share) { return busy + scale * share; });
  return cycles;
}

} // namespace

std::string_view nameOf(Cause cause) {
  constexpr std::string_view Names[] = {"alu",       "matrix",  "lds",      "memory_latency",
                                        "bandwidth", "scratch", "barriers", "launch"};
  return Names[static_cast<size_t>(cause)];
}

double totalOf(const Breakdown &breakdown) { return std::accumulate(breakdown.begin(), breakdown.end(), 0.0); }

void addScaled(Breakdown &total, const Breakdown &part, double scale) {
  for (size_t i = 0; i < total.size(); ++i) total.at(i) += scale * part.at(i);
}

Breakdown modelLaunch(const Profile &profile, const Card &card, const Rates &rates) {
  const double onBusiestUnit = std::ceil(profile.workgroups / card.computeUnits);
  const double resident = std::min(profile.residentWorkgroups, onBusiestUnit);
  const FarMemory far = farMemoryOf(profile, card, rates, std::ceil(onBusiestUnit / resident));
  const Breakdown alone = aloneOf(profile, rates, far.latency);

  // A compute unit gets the share of a bandwidth that it has of the workgroups.
  const double cyclesPerByteAtUnitRate = card.clockMhz / 1e3 * profile.workgroups / onBusiestUnit;
  const unsigned simds = Gpu::SimdsPerComputeUnit, halves = card.gpu->isCdna() ? 1 : 2;
  const Station stations[] = {
      {Resource::VectorAlu, Cause::Alu, simds, 1},
      {Resource::MatrixPipe, Cause::Matrix, simds, 1},
      {Resource::ScalarAlu, Cause::Alu, simds, 1},
      {Resource::LdsPort, Cause::Lds, halves, 1},
      {Resource::L1Port, Cause::Bandwidth, halves, 1},
      {Resource::L2, Cause::Bandwidth, 1, cyclesPerByteAtUnitRate / rates.l2Bandwidth},
      {Resource::BeyondL2, Cause::Bandwidth, 1, cyclesPerByteAtUnitRate * far.fetchedShare / far.bandwidth},
  };

  Breakdown cycles{};
  addScaled(cycles, roundOf(profile, alone, stations, resident), std::floor(onBusiestUnit / resident));
  if (const double rest = std::fmod(onBusiestUnit, resident); rest > 0)
    addScaled(cycles, roundOf(profile, alone, stations, rest), 1);
  addScaled(cycles, alone, std::max(profile.longestToMean - totalOf(cycles) / totalOf(alone), 0.0));

  const double secondsPerCycle = 1e-6 / card.clockMhz;
  Breakdown seconds{};
  addScaled(seconds, cycles, secondsPerCycle);
  const double dispatching = (profile.workgroups - 1) * rates.dispatchNanoseconds * 1e-9;
  seconds[Cause::Launch] += std::max(dispatching + totalOf(alone) * secondsPerCycle - totalOf(seconds), 0.0) +
                            rates.launchMicroseconds * 1e-6;
  return seconds;
}

double modelCopy(double bytes, const Rates &rates) {
  return rates.copyMicroseconds * 1e-6 + bytes / (rates.copyBandwidth * 1e9);
}

double modelDeviceMove(double bytes, const Rates &rates) {
  return rates.launchMicroseconds * 1e-6 + bytes / (rates.memoryBandwidth * 1e9);
}

} // namespace regwave::sim
