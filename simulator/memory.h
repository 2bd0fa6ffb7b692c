// The device's address space. A device address is the host address of the same bytes, so the host may use it freely,
// while a kernel may touch only the regions recorded here.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <shared_mutex>
#include <vector>

namespace regwave::sim {

enum class RegionKind {
  Device,     ///< From allocate(). The first three are the program's data.
  PinnedHost, ///< From allocate().
  Managed,    ///< From allocate().
  Registered, ///< The program's own memory, from adopt().
  Image,      ///< A segment of a loaded code object.
  Launch,     ///< A launch's arguments and dispatch packet.
};

struct Region {
  uint64_t address = 0, size = 0;
  RegionKind kind = RegionKind::Device;
  bool writable = true;

  bool contains(uint64_t first, uint64_t bytes) const { return bytes <= size && first - address <= size - bytes; }
};

/// Safe to use from several threads, but a region must not be released while a launch is using it.
class Memory {
public:
  static constexpr uint64_t Capacity = uint64_t{64} << 30;

  Memory();
  ~Memory();
  Memory(const Memory &) = delete;
  Memory &operator=(const Memory &) = delete;

  /// Zeroed, aligned to 256 bytes, and apart from its neighbours so that an overrun is noticed. The same calls give
  /// the same addresses in every run, so that memory which holds pointers can be compared. Null past the capacity.
  /// `at` asks for an address that such a call has given before, and gives null if it is taken.
  void *allocate(uint64_t size, RegionKind kind = RegionKind::Device, uint64_t at = 0);

  /// Opens the caller's own memory to kernels. False if it overlaps a region.
  bool adopt(const Region &region);

  /// Ends the region that starts at `start`. False if there is none.
  bool release(const void *start);

  std::optional<Region> regionAt(uint64_t address) const;
  /// The region that `address` is closest to, for reports.
  std::optional<Region> regionNear(uint64_t address) const;
  /// For reports: the allocation that held `address`, if that is among the last few thousand to be released.
  std::optional<Region> freedRegionAt(uint64_t address) const;
  /// In address order.
  std::vector<Region> regions() const;
  uint64_t allocatedBytes() const;

private:
  uint64_t firstFit(uint64_t from, uint64_t bytes) const;
  bool isFree(uint64_t address, uint64_t bytes) const;

  mutable std::shared_mutex mutex;
  std::map<uint64_t, Region> byAddress;
  std::vector<Region> freed; ///< The latest last.
  uint64_t arena = 0, cursor = 0, allocated = 0;
};

} // namespace regwave::sim
