// The memory of allocation nodes. It has its address from the node's creation, and bytes only from each run of the node
// until it is freed.
#pragma once

#include "host/runtime/order/task.h"

namespace regwave::hip {

struct Runtime;

struct GraphMemory {
  uint64_t address, size;
  unsigned device;
  bool hasFreeNode = false;
  TaskRef lastAllocate{};
};

/// The addresses stay reserved for as long as a node, a task or an allocation has them.
std::shared_ptr<GraphMemory> reserveGraphMemory(Runtime &runtime, size_t size, unsigned device);
/// Null if none starts there.
std::shared_ptr<GraphMemory> graphMemoryAt(uint64_t address);
/// Does nothing if it is there already, or is not a graph's.
void mapGraphMemory(Runtime &runtime, uint64_t address);

/// While one lives, the copies and fills that are validated are those of a node, and access nothing yet.
struct DescribingNode {
  DescribingNode();
  ~DescribingNode();
  static bool isActive();
};

/// For a node or a captured command: the region that a graph will have there once it runs.
std::optional<sim::Region> plannedRegion(Runtime &runtime, uint64_t address, uint64_t bytes);

} // namespace regwave::hip
