// The memory that the program has allocated or registered, and how much of each device's it takes.
#pragma once

#include "simulator/memory.h"

namespace regwave::hip {

struct Runtime;

struct Allocation {
  sim::Region region; ///< As it was made. sim::Memory has its present view and access.
  unsigned flags = 0, device = 0;
  std::string name; ///< The same in every run of a program.
  bool isVariable = false;
};

/// True too for the empty region that stands for the program's ordinary memory.
inline bool isOnHost(const sim::Region &region) {
  return !region.size || region.kind == sim::RegionKind::PinnedHost || region.kind == sim::RegionKind::Registered;
}

class Allocations {
public:
  struct Request {
    size_t size;
    sim::RegionKind kind = sim::RegionKind::Device;
    unsigned device = 0, flags = 0;
    bool isFineGrained = false;     ///< The host may use such device memory even on a discrete card.
    const char *variable = nullptr; ///< Names a managed variable. Other allocations are buffers, numbered in order.
    uint64_t reservedAt = 0;        ///< Addresses from sim::Memory::reserve, which stay reserved when it is freed.
  };

  explicit Allocations(Runtime &runtime) : runtime(runtime) {}

  /// Refuses if there is no room.
  Allocation &allocate(const Request &request);
  /// Refuses memory that is registered already.
  Allocation &registerMemory(uint64_t address, size_t size, unsigned device, unsigned flags);
  /// Frees it at once. Nothing happens if none starts there.
  void release(uint64_t address);

  /// Null if there is none.
  Allocation *startingAt(uint64_t address);
  Allocation *holding(uint64_t address);

  /// Pinned and managed memory can stay on the host, so they take none of it.
  uint64_t freeBytes(unsigned device) const;

  auto begin() const { return byAddress.begin(); }
  auto end() const { return byAddress.end(); }

private:
  Allocation &track(uint64_t address, const Request &request);

  Runtime &runtime;
  std::map<uint64_t, Allocation> byAddress;
  uint64_t bufferCount = 0;
};

} // namespace regwave::hip
