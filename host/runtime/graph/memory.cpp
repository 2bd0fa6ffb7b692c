#include "host/runtime/graph/memory.h"

#include "host/runtime/graph/actions.h"
#include "host/runtime/runtime.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace regwave;
using namespace regwave::hip;

namespace {

/// ROCm keeps freed memory for the next graph until it is trimmed. Here that is only counted.
struct Statistics {
  uint64_t usedHigh = 0, reserved = 0, reservedHigh = 0;
};

[[clang::no_destroy]] std::map<uint64_t, std::shared_ptr<GraphMemory>> byAddress;
[[clang::no_destroy]] std::map<unsigned, Statistics> statistics;
constinit unsigned describedNodes = 0;

uint64_t usedBytes(Runtime &runtime, unsigned device) {
  uint64_t total = 0;
  for (const auto &[address, memory] : byAddress)
    if (memory->device == device && runtime.allocations.startingAt(address))
      total += llvm::alignTo(memory->size, sim::PageBytes);
  return total;
}

void unreserveUnused(Runtime &runtime) {
  std::erase_if(byAddress, [&](const auto &entry) {
    const auto &[address, memory] = entry;
    if (memory.use_count() > 1 || runtime.allocations.startingAt(address)) return false;
    if (memory->lastAllocate && !memory->lastAllocate->isFinished()) return false;
    runtime.memory.unreserve(address);
    return true;
  });
}

} // namespace

std::shared_ptr<GraphMemory> hip::reserveGraphMemory(Runtime &runtime, size_t size, unsigned device) {
  unreserveUnused(runtime);
  const uint64_t address = runtime.memory.reserve(size);
  require(address, hipErrorOutOfMemory);
  return byAddress[address] = std::make_shared<GraphMemory>(GraphMemory{address, size, device});
}

std::shared_ptr<GraphMemory> hip::graphMemoryAt(uint64_t address) {
  const auto found = byAddress.find(address);
  return found == byAddress.end() ? nullptr : found->second;
}

void hip::mapGraphMemory(Runtime &runtime, uint64_t address) {
  const std::shared_ptr<GraphMemory> memory = graphMemoryAt(address);
  if (!memory || runtime.allocations.startingAt(address)) return;
  try {
    // ROCm opens it to every device, whatever the node asks for.
    runtime.allocations.allocate({.size = memory->size, .device = memory->device, .reservedAt = address}).sharedWith =
        ~0u;
  } catch (const Refusal &) {
    // The launch has returned, or is about to, so there is no call to refuse.
    throw Error(Status::BadInput, "there is no room for a graph's " + std::to_string(memory->size) + " bytes");
  }
  runtime.memory.setAccess(address, ~0u);

  auto &[usedHigh, reserved, reservedHigh] = statistics[memory->device];
  const uint64_t used = usedBytes(runtime, memory->device);
  usedHigh = std::max(usedHigh, used);
  reserved = std::max(reserved, used);
  reservedHigh = std::max(reservedHigh, reserved);
}

DescribingNode::DescribingNode() { ++describedNodes; }
DescribingNode::~DescribingNode() { --describedNodes; }
bool DescribingNode::isActive() { return describedNodes; }

std::optional<sim::Region> hip::plannedRegion(Runtime &runtime, uint64_t address, uint64_t bytes) {
  const auto next = byAddress.upper_bound(address);
  if (next == byAddress.begin()) return std::nullopt;
  const sim::Region region{std::prev(next)->first, std::prev(next)->second->size};
  const bool isForLater = describedNodes || llvm::any_of(runtime.streams, [](const auto &entry) {
                            return entry.second.capture != nullptr;
                          });
  return isForLater && region.contains(address, bytes) ? std::optional(region) : std::nullopt;
}

hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute, void *value) {
  return api([&](Runtime &runtime) {
    runtime.device(device);
    const auto &[usedHigh, reserved, reservedHigh] = statistics[device];
    const uint64_t values[] = {usedBytes(runtime, device), usedHigh, reserved, reservedHigh};
    require(static_cast<unsigned>(attribute) < std::size(values));
    deref(static_cast<uint64_t *>(value)) = values[attribute];
  });
}

hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute, void *value) {
  return api([&](Runtime &runtime) {
    runtime.device(device);
    require(attribute == hipGraphMemAttrUsedMemHigh || attribute == hipGraphMemAttrReservedMemHigh);
    require(deref(static_cast<uint64_t *>(value)) == 0);
    (attribute == hipGraphMemAttrUsedMemHigh ? statistics[device].usedHigh : statistics[device].reservedHigh) = 0;
  });
}

hipError_t hipDeviceGraphMemTrim(int device) {
  return api([&](Runtime &runtime) {
    runtime.device(device);
    statistics[device].reserved = usedBytes(runtime, device);
  });
}
