// The memory that a program's kernels can reach on a real GPU, as far as its calls to HIP show it.
#pragma once

#include <hip/hip_runtime_api.h>

#include <map>
#include <string>
#include <vector>

namespace regwave::gpu {

/// Throws an Error that says what could not be done.
void must(hipError_t error, const char *action);

/// One buffer or variable, with a copy of its contents.
struct Block {
  std::string name; ///< The same in every run of a program, and the same as on the simulator.
  char *start;
  size_t size;
  std::string contents{};
};

class Snapshot {
public:
  /// Copies each block from the device, which must be idle.
  explicit Snapshot(std::vector<Block> blocks);

  void restore() const;
  /// Addresses change from run to run, so a pointer into a block stands for that block's name and its offset.
  std::map<std::string, uint64_t> digests() const;

private:
  uint64_t portable(uint64_t word) const;

  std::vector<Block> blocks; ///< By address.
};

class ProgramMemory {
public:
  void addBuffer(void *start, size_t size);
  void removeBuffer(void *start) { buffers.erase(start); }
  void removeBuffers() { buffers.clear(); }
  void addVariable(const void *shadow, const char *name, size_t size);
  /// The runtime may fill in `pointer` later.
  void addManagedVariable(void **pointer, const char *name, size_t size);

  Snapshot snapshot() const;

private:
  std::map<void *, Block> buffers;
  std::map<const void *, Block> variables;
  std::map<void **, Block> managedVariables;
  uint64_t bufferCount = 0;
};

} // namespace regwave::gpu
