// Runs workgroups, one after another, on one host thread. Their waves take turns.
#pragma once

#include "simulator/execute/dispatch.h"
#include "simulator/observer.h"

#include <atomic>

namespace regwave::sim {

struct Fault;

/// What the threads of one launch share.
struct LaunchState {
  uint64_t maxInstructions = 0;
  std::atomic<uint64_t> executed = 0; ///< Kept only under a limit.
  std::atomic<bool> stopped = false;
};

class Workgroup {
public:
  Workgroup(const Dispatch &dispatch, LaunchState &state, std::span<const std::unique_ptr<Listener>> listeners);

  /// Returns early if the launch has been stopped. Throws an Error with the report of a fault.
  void run(uint64_t number);

  /// The region that holds the bytes, or null. The result is valid until the next call.
  const Region *regionOf(uint64_t address, uint64_t bytes) {
    for (const Region &region : recentRegions)
      if (region.contains(address, bytes)) return &region;
    return lookUpRegion(address, bytes);
  }

  /// Tells the listeners about an access of the instruction that is executing.
  void announce(const Wave &wave, const MemoryAccess &access) const {
    for (const auto &listener : listeners) listener->accessed(wave, *current, access);
  }

  const Dispatch &dispatch;
  std::vector<char> lds;
  Extent id{};

private:
  const Region *lookUpRegion(uint64_t address, uint64_t bytes);
  void startWaves(uint64_t number);
  template <bool Observed> unsigned runSlice(Wave &wave, unsigned budget);
  void takeTurn(Wave &wave);
  std::string report(const Fault &fault, const Wave &wave) const;

  LaunchState &state;
  std::span<const std::unique_ptr<Listener>> listeners;
  std::vector<Wave> waves;
  std::unique_ptr<Row[]> rows;
  std::vector<Row> scratch;
  const Instruction *current = nullptr;
  std::array<Region, 8> recentRegions;
  unsigned oldestRegion = 0;
};

} // namespace regwave::sim
