// The work that has been done but that nothing has yet ordered before the host, with the memory that it touched.
#pragma once

#include "host/runtime/checks/page_guards.h"
#include "host/runtime/order/task.h"
#include "host/runtime/reports.h"
#include "simulator/touches/touches.h"

#include <list>

namespace regwave::hip {

struct Runtime;

using Page = std::array<char, sim::PageBytes>;

/// One turn of a task.
struct Work {
  TaskRef task;
  Stamp stamp;
  sim::Touches touches;
  /// What the pages in which it may have raised flags held before, by their addresses.
  std::map<uint64_t, Page> oldPages{};
  Range watched{UINT64_MAX, 0}; ///< Holds all that it has touched of what the host can.
  std::vector<Guard> guards{};
  /// Its parts of registered memory that share a page with other data of the program, and so cannot be guarded.
  std::vector<Range> edges{};
  size_t storageBytes = 0;
  bool isReported = false; ///< In a finding about the host, which need not be kept from it any longer.

  bool mayHaveRaised(Range bytes) const {
    return touches[sim::Touch::SmallWrite].firstWithin(bytes.first, bytes.end) ||
           touches[sim::Touch::Update].firstWithin(bytes.first, bytes.end);
  }
  /// Then a write to the address is what it waits for.
  bool isPolling(uint64_t address) const { return !task->isFinished() && touches[sim::Touch::Poll].contains(address); }
};

/// Past its limits it forgets the oldest work, which can hide a fault but never invents one.
class PendingWork {
public:
  static constexpr size_t MaxTurns = 1024, MaxStorageBytes = 256 << 20;

  Work &add(Work work);
  void dropWhatHostKnows();

  auto begin() { return turns.begin(); }
  auto end() { return turns.end(); }

private:
  std::list<Work> turns; ///< The oldest first.
  size_t storageBytes = 0;
};

/// One side of a finding of `sync`.
HostFinding::Party partyOf(Runtime &runtime, const Work &work, sim::Touch touch);

/// The finding that `later` and the work both touch the address.
HostFinding unordered(Runtime &runtime, uint64_t address, const Work &work, sim::Touch touch, HostFinding::Party later);

} // namespace regwave::hip
