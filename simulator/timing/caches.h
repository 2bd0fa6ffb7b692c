// Decides which cache serves each line that a workgroup touches.
//
// The simulator runs one wave at a time, where hardware interleaves all that are resident. So each wave is given its
// share of a cache: a line stays until its wave has brought in that many others.
#pragma once

#include "simulator/timing/profile.h"

#include "llvm/ADT/DenseMap.h"

#include <vector>

namespace regwave::sim {

class Caches {
public:
  /// In lines, for each wave.
  struct Shares {
    unsigned l1, l2;
  };

  struct Outcome {
    Delay latency;
    bool usesL2 = false, goesBeyondL2 = false;
  };

  explicit Caches(Shares shares) : shares(shares) {}

  /// Empties the caches for a workgroup of that many waves.
  void start(size_t waves);
  void passBarrier() { ++barriers; }

  Outcome read(unsigned wave, uint64_t line);
  /// L1 writes through, and L2 writes a line back once.
  Outcome write(unsigned wave, uint64_t line);
  /// An atomic is done in L2.
  Outcome update(unsigned wave, uint64_t line);

private:
  /// How many lines a wave has brought into each cache.
  struct Fills {
    uint32_t l1 = 0, l2 = 0;
  };

  struct Line {
    Fills filledAt;
    uint32_t barriers = 0;
    uint16_t wave = 0;
    bool isDirty = false, cameFromBeyondL2 = false;
  };

  struct Lookup {
    Line &line;
    bool inL1, inL2, isOwn;
  };

  Lookup touch(unsigned wave, uint64_t line);

  const Shares shares;
  std::vector<Fills> fills;
  uint32_t barriers = 0;
  llvm::DenseMap<uint64_t, Line> lines;
};

/// The cycles for which an access holds the LDS: lanes that want different dwords of one bank go one after another.
unsigned ldsCycles(const struct MemoryAccess &access, unsigned banks);

} // namespace regwave::sim
