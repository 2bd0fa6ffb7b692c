// The check `sync`: two accesses to one byte, of which one writes, with nothing to order them.
//
// Each turn of a task is held against the pending work that its clock does not cover. A turn that polls a flag which
// other work has written comes after that work. The host's own accesses are the business of host_accesses.h.
#pragma once

#include "host/runtime/checks/host_accesses.h"

#include <mutex>

namespace regwave::hip {

class SyncCheck {
public:
  explicit SyncCheck(Runtime &runtime) : runtime(runtime) {}

  /// Before a task touches memory.
  void beginTurn();
  /// As sim::TouchLog::beforeFlag.
  void beforeFlag(const sim::Region &region, uint64_t address);
  void endTurn(const TaskRef &task, const Stamp &stamp, sim::Touches touches);

  /// A call has ordered what the clock covers before the host.
  void tellHost(const Clock &clock);

  HostAccesses &hostAccesses() { return host; }

private:
  void compare(const Work &earlier, const Work &later);

  Runtime &runtime;
  PendingWork pending;
  HostAccesses host{runtime, pending};
  std::mutex flagMutex;
  std::map<uint64_t, Page> oldPages; ///< Of the turn in progress.
};

} // namespace regwave::hip
