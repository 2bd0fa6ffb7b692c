// Lets one instruction run with a guarded page open, by the processor's trap flag. Meanwhile the thread holds the
// runtime's lock, and takes no other signal. This is all that the runtime knows of x86.
#pragma once

#include <array>
#include <csignal>
#include <cstdint>

namespace regwave::hip {

/// The instruction at which a signal has stopped a thread.
struct Interrupted {
  ucontext_t &context;

  bool isWrite() const;
  bool isAtomic() const;
};

/// A step needs SIGSEGV and SIGTRAP.
sigset_t withoutStepSignals(sigset_t set);
sigset_t allButStepSignals();

/// An instruction that touches several pages begins it once for each.
class Step {
public:
  /// After HostAccesses::beginStep().
  void begin(const Interrupted &thread, bool hasTakenLock);
  /// Opens the page itself, and touches nothing else of the runtime's. False if there is no such page.
  bool beginUnjudged(const Interrupted &thread, uint64_t address);
  void end(const Interrupted &thread);

  bool isOn() const { return isStepping; }
  bool hasLock() const { return isStepping && tookLock; }

private:
  struct OpenPage {
    void *start;
    int protection;
  };

  void trapAfter(const Interrupted &thread);

  bool isStepping = false, isJudged = false, tookLock = false;
  uint64_t blockedBefore = 0;
  std::array<OpenPage, 32> unjudged{}; ///< A gather has up to 16 elements.
  unsigned unjudgedCount = 0;
};

} // namespace regwave::hip
