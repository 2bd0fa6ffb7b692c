#include "host/runtime/allocations.h"

#include "host/runtime/checks/host_bounds.h"
#include "host/runtime/checks/signals.h"
#include "host/runtime/runtime.h"

#include "llvm/Demangle/Demangle.h"

#include <sys/resource.h>

namespace regwave::hip {
namespace {

using sim::HostView;
using sim::RegionKind;

/// For an allocation that the card has room for.
[[noreturn]] void refuseForHost(Runtime &runtime, size_t size) {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  if (limit.rlim_cur != RLIM_INFINITY)
    runtime.reports.note("note: an allocation of " + std::to_string(size) +
                         " bytes does not fit in the address space that `ulimit -v` allows, " +
                         std::to_string(limit.rlim_cur >> 20) + " MiB");
  throw Refusal{hipErrorOutOfMemory};
}

} // namespace

Allocation &Allocations::allocate(const Request &request) {
  const bool isOnDevice = request.kind == RegionKind::Device;
  require(request.size <= (isOnDevice ? freeBytes(request.device) : sim::Memory::Capacity), hipErrorOutOfMemory);
  const bool isHidden = isOnDevice && !request.isFineGrained && !runtime.isIntegrated();
  const HostView view = isHidden ? HostView::None : HostView::Watched;
  uint64_t address = request.reservedAt;
  if (!address)
    address = addressOf(runtime.memory.allocate(request.size, request.kind, 0, view));
  else if (!runtime.memory.map({address, request.size, request.kind, true, view}))
    address = 0;
  if (!address) refuseForHost(runtime, request.size);
  if (isOnDevice) runtime.memory.setAccess(address, runtime.devices[request.device].accessors);
  Allocation &allocation = track(address, request);
  markSlack(allocation.region);
  return allocation;
}

Allocation &Allocations::registerMemory(uint64_t address, size_t size, unsigned device, unsigned flags) {
  require(runtime.memory.adopt({address, size, RegionKind::Registered, true, HostView::Watched}),
          hipErrorHostMemoryAlreadyRegistered);
  watchRegistered(address, size);
  return track(address, {size, RegionKind::Registered, device, flags});
}

Allocation &Allocations::track(uint64_t address, const Request &request) {
  watchNewLibraries();
  if (request.kind == RegionKind::Device) runtime.devices[request.device].usedBytes += request.size;
  std::string name = request.variable ? "managed variable " + llvm::demangle(request.variable)
                                      : "buffer " + std::to_string(++bufferCount);
  return byAddress[address] = {runtime.memory.regionAt(address).value_or(sim::Region{address}), request.flags,
                               request.device, std::move(name), request.variable != nullptr};
}

void Allocations::release(uint64_t address) {
  const auto node = byAddress.extract(address);
  if (!node) return;
  const Allocation &allocation = node.mapped();
  checkSlack(runtime, allocation.region);
  if (allocation.region.kind == RegionKind::Device)
    runtime.devices[allocation.device].usedBytes -= allocation.region.size;
  runtime.memory.release(pointerTo(address));
}

Allocation *Allocations::startingAt(uint64_t address) {
  const auto found = byAddress.find(address);
  return found == byAddress.end() ? nullptr : &found->second;
}

Allocation *Allocations::holding(uint64_t address) {
  const auto next = byAddress.upper_bound(address);
  if (next == byAddress.begin()) return nullptr;
  Allocation &allocation = std::prev(next)->second;
  return allocation.region.contains(address, 1) ? &allocation : nullptr;
}

uint64_t Allocations::freeBytes(unsigned device) const {
  const Device &owner = runtime.devices[device];
  const uint64_t total = runtime.totalMemory();
  return total - std::min(total, owner.usedBytes + (owner.services ? owner.services->heapBytes() : 0));
}

} // namespace regwave::hip
