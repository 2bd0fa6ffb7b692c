// Room for one workgroup at a time, and the loop that runs it, through the interpreter or translated code.
//
// A wave runs until it ends, reaches a barrier or waits for another. So the order of the waves' memory accesses
// does not depend on how many instructions the compiler put between them.
#pragma once

#include "simulator/execute/dispatch.h"
#include "simulator/execute/region_hints.h"
#include "simulator/observer.h"
#include "simulator/touches/touches.h"
#include "simulator/translate/translation.h"

#include <atomic>

namespace regwave::sim {

/// What the threads of one launch share.
struct LaunchState {
  uint64_t maxInstructions = 0;
  Translate translate = Translate::Never;
  TouchLog *touches = nullptr;
  bool hasWaited = false;             ///< For something outside the launch.
  std::atomic<uint64_t> executed = 0; ///< Kept only under a limit.
  std::atomic<bool> stopped = false;
  std::atomic<uint64_t> gridArrivals = 0;
  /// A wave that waits takes the next ticket, and goes on once that many have been released.
  struct Semaphore {
    std::atomic<uint64_t> tickets = 0, released = 0;
  };
  std::array<Semaphore, 64> semaphores;
};

class Workgroup {
public:
  Workgroup(const Dispatch &dispatch, LaunchState &state, std::vector<std::unique_ptr<Listener>> listeners);

  void start(uint64_t workgroupNumber);

  /// Runs until the workgroup has ended, and returns true, or until it seems to wait for another or the launch has
  /// been stopped. Throws a fault as a Stop. `threadMarks` is null unless touches are logged.
  bool advance(TouchMarks *threadMarks);

  void forgetRegions() { recentRegions = {}, hints = {}; }

  /// The region that holds the bytes, or null. The result is valid until the next call.
  [[gnu::always_inline]] const Region *regionOf(uint64_t address, uint64_t bytes) {
    for (const Region &region : recentRegions)
      if (region.contains(address, bytes)) return &region;
    return lookUpRegion(address, bytes);
  }

  /// An access that a hint admits is not announced, so an observed run gets none.
  void giveHint(unsigned slot, const Region &region, AccessKind kind) {
    if (!isObserved()) hints.remember(slot, region, logs(region, kind));
  }

  /// Whether such a plain access has to be added to `marks`.
  bool logs(const Region &region, AccessKind kind) const {
    return marks && state.touches->wants(region, kind == AccessKind::Load);
  }

  /// A wave has looked at memory in a way that would show what others write meanwhile.
  void notePoll(const Region &region) {
    turn.hasWaited = true;
    pollsOfOutside += region.view == HostView::Watched || state.hasWaited;
  }

  /// How much of each lane's scratch has been cleared for use.
  uint32_t usedScratchBytes(const Wave &wave) const {
    return std::min(dispatch.scratchBytes, 4 * wave.clearedScratchRows);
  }

  bool isObserved() const { return !listeners.empty(); }

  /// Tells the listeners about an access of the instruction that is executing.
  void announce(const Wave &wave, const MemoryAccess &access) const {
    for (const auto &listener : listeners) listener->accessed(wave, *frame.current, access);
  }

  const Dispatch &dispatch;
  LaunchState &state;
  const std::vector<std::unique_ptr<Listener>> listeners;
  std::vector<char> lds;
  RegionHints hints;
  TouchMarks *marks = nullptr;
  /// What has happened since advance() was called.
  struct Turn {
    uint64_t executed = 0;
    bool hasWaited = false;    ///< A wave has polled or spun.
    bool hasSignalled = false; ///< A wave has done what another may be waiting for.
  } turn;
  uint64_t number = 0;
  unsigned barrierSignals = 0; ///< Since the last barrier.
  /// For each word of each source of a vector instruction, rows that have one value in every lane.
  std::array<std::array<Row, 8>, 8> spreadScalars{};

private:
  const Region *lookUpRegion(uint64_t address, uint64_t bytes);
  template <bool Observed> void interpret(Wave &wave);
  const TranslatedBlock *findTranslation(const Wave &wave);
  bool runTranslated(Wave &wave);
  [[noreturn]] void failLimit(const Wave &wave);
  void execute(Wave &wave, unsigned budget);
  bool spins(Wave &wave);
  void runWatchfully(Wave &wave);
  bool takeTurn(Wave &wave);

  Program &program;
  unsigned pollsOfOutside = 0; ///< By the wave that is being watched.
  std::vector<Row> rowsBefore;
  std::vector<Wave> waves;
  std::unique_ptr<Row[]> rows, scratch;

  std::array<Region, 8> recentRegions;
  unsigned oldestRegion = 0;
  struct Entry {
    uint64_t address;
    TranslatedBlock block;
  } lastEntry{};
  Frame frame;
};

} // namespace regwave::sim
