// Holds the host's own accesses to pinned, managed and registered memory against the pending work.
//
// The pages that such work has touched are guarded, so an access to them comes here as a fault. One that concerns other
// bytes of the page is let through for one instruction.
//
// A read of a flag may be a poll or a missing synchronisation, and only what the host does next tells which. So at
// first it sees the old value, as it could on a GPU. If it keeps reading it is polling, and has then been ordered after
// the work. Otherwise the read is a finding.
#pragma once

#include "host/runtime/checks/pending_work.h"

namespace regwave::hip {

class HostAccesses {
public:
  struct Access {
    Range bytes;
    bool isWrite;
    bool isAtomic = false;
  };

  /// Bytes of memory that show their old values for one instruction.
  struct OldByte {
    char *place;
    char old, current;
  };

  enum class Through : uint8_t { Call, Flag };

  HostAccesses(Runtime &runtime, PendingWork &pending) : runtime(runtime), pending(pending) {}

  void beginTurn();
  void endTurn(Work &work);
  void closeEarly(uint64_t page);
  void learn(const Clock &clock, Through how);

  /// Judges an instruction that a guard has stopped. If that returns true, the page is open until endStep().
  bool beginStep(const Access &access);
  void endStep();

  /// Judges a system call's access, and keeps its pages open until endSystemCall().
  void beginSystemCall(const Access &access);
  void endSystemCall(const Access &access);

  const PageGuards &pageGuards() const { return guards; }

private:
  struct FlagRead {
    Stamp stamp;
    unsigned count = 0;
  };

  void findGuards(Work &work, sim::Touch touch) const;
  void refreshGuards();
  /// `flagsConflict` is false for an access that may be a poll.
  void reportConflicts(const Access &access, bool flagsConflict, const CallSite *site = nullptr);
  bool showOldFlag(uint64_t address);
  void learnFlagsWithin(Range bytes);
  void checkEdges();

  Runtime &runtime;
  PendingWork &pending;
  PageGuards guards;
  std::vector<Range> inSystemCalls;
  std::map<uint64_t, FlagRead> flagReads;
  std::vector<OldByte> oldBytes;
  /// Steps are slow, so a page that takes too many stays open until the next turn.
  std::map<uint64_t, unsigned> stepsOfPages;
  std::vector<Range> givenUp;
  uint64_t steps = 0;
  std::map<uint64_t, std::string> edgeCopies;
  bool isInTurn = false, guardsRegistered = false;
};

} // namespace regwave::hip
