// What the race check remembers of global memory. All the threads of a launch share it.
#pragma once

#include "simulator/launch.h"

#include <atomic>
#include <mutex>

namespace regwave::sim {

/// One execution of a memory instruction.
struct PastAccess {
  enum Flag : uint8_t { Writes = 1, Atomic = 2, Coherent = 4, CompareAndSwap = 8, StartsLoop = 16 };

  uint32_t workgroup; ///< The low bits of its number.
  uint32_t time;
  uint32_t place; ///< The instruction's address in the module.
  uint16_t wave;
  uint8_t flags;

  bool is(unsigned any) const { return flags & any; }
};

/// The number of a PastAccess, and below it a bit for each byte of the dword that it touched.
using Mark = uint32_t;

/// The last write of a dword, and a read of it.
struct DwordHistory {
  Mark write, read;
};

/// Zeroed memory that takes room only where it is used.
std::shared_ptr<void> reserveZeroed(size_t bytes);

template <class T> class Reserved {
public:
  explicit Reserved(size_t count) : memory(reserveZeroed(count * sizeof(T))) {}
  T &operator[](size_t index) const { return static_cast<T *>(memory.get())[index]; }

private:
  std::shared_ptr<void> memory;
};

/// Numbers and times rise from launch to launch, so what an earlier launch left is told by its number and need not be
/// cleared.
class AccessHistory {
public:
  /// A launch's later accesses are checked, but not remembered.
  static constexpr uint32_t MaxAccesses = 1 << 26;
  static constexpr uint32_t Batch = 256;

  struct Range {
    uint64_t address = 0, size = 0;
    DwordHistory *dwords = nullptr; ///< Null if the program cannot write it, or it is the runtime's own.
  };

  void startLaunch(const Memory &memory);

  /// That of the region which holds `address`.
  Range rangeAt(uint64_t address);
  /// The first of a batch of numbers, or 0 if there are no more.
  uint32_t takeBatch();

  uint32_t firstOfLaunch() const { return firstNumber; }
  PastAccess &access(uint32_t number) const { return accesses[number - firstNumber]; }

  uint32_t now() const { return clock.load(); }
  /// A time that is later than every access so far.
  uint32_t tick() { return ++clock; }
  /// The workgroup's reads, or its writes, before this time have been released to the others. Far-apart workgroups
  /// share one.
  std::atomic_ref<uint32_t> releasedBy(uint32_t workgroup, bool writes) const {
    return std::atomic_ref(released[(2 * workgroup + writes) % Releases]);
  }

private:
  static constexpr uint32_t Releases = 1 << 21;

  struct Shadow {
    uint64_t size;
    Reserved<DwordHistory> dwords;
  };

  const Memory *memory = nullptr;
  std::mutex mutex;
  std::map<uint64_t, Shadow> shadows;
  Reserved<PastAccess> accesses{MaxAccesses};
  Reserved<uint32_t> released{Releases};
  uint32_t firstNumber = 1, nextNumber = 1;
  std::atomic<uint32_t> clock = 0;
};

} // namespace regwave::sim
