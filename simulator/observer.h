// The event stream of a launch. Observers get read-only views, so they cannot change a result, and a launch that
// has none runs a loop that makes no events.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace regwave::sim {

class Memory;
struct Instruction;
struct Launch;
struct Transfer;
struct Wave;

enum class AddressSpace { Global, Lds, Scratch };
enum class AccessKind { Load, Store, Atomic };

struct MemoryAccess {
  AddressSpace space;
  AccessKind kind;
  unsigned bytesPerLane;
  uint64_t lanes; ///< A scalar access has lane 0 alone.
  /// By lane. In LDS they count from the workgroup's start, and in scratch from the lane's own.
  std::span<const uint64_t> addresses;
  const Transfer *transfer = nullptr; ///< The registers on the other side. A scalar access has none.
};

/// Follows one workgroup after another on one simulator thread, and so needs no locks.
class Listener {
public:
  virtual ~Listener() = default;

  virtual void workgroupStarted(std::span<const Wave> /*waves*/) {}
  /// Before the instruction executes.
  virtual void issued(const Wave &, const Instruction &) {}
  /// Once for each address space that the instruction last issued is about to touch.
  virtual void accessed(const Wave &, const Instruction &, const MemoryAccess &) {}
  virtual void barrierReleased() {}
  virtual void workgroupFinished() {}
  /// After the launch, one listener at a time: the place to add to the observer's totals.
  virtual void finished() {}
};

class Observer {
public:
  virtual ~Observer() = default;

  /// Before any call of listen() for that launch.
  virtual void launchStarted(const Memory &, const Launch &) {}
  /// Called once for each workgroup that is in progress at the same time as others. The calls do not overlap.
  virtual std::unique_ptr<Listener> listen(const Launch &launch) = 0;
};

} // namespace regwave::sim
