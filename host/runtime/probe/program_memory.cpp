#include "host/runtime/probe/program_memory.h"

#include "support/error.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <cstring>

namespace regwave::gpu {

void must(hipError_t error, const char *action) {
  if (error != hipSuccess)
    throw Error(Status::BadInput, std::string("cannot ") + action + " on the GPU: " + hipGetErrorName(error));
}

Snapshot::Snapshot(std::vector<Block> given) : blocks(std::move(given)) {
  std::ranges::sort(blocks, {}, &Block::start);
  for (Block &block : blocks) {
    block.contents.resize(block.size);
    must(hipMemcpy(block.contents.data(), block.start, block.size, hipMemcpyDefault), "read memory");
  }
}

void Snapshot::restore() const {
  for (const Block &block : blocks)
    must(hipMemcpy(block.start, block.contents.data(), block.size, hipMemcpyDefault), "restore memory");
  must(hipDeviceSynchronize(), "restore memory");
}

uint64_t Snapshot::portable(uint64_t word) const {
  auto addressOf = [](const Block &block) { return reinterpret_cast<uint64_t>(block.start); };
  const auto after = std::ranges::upper_bound(blocks, word, {}, addressOf);
  if (after == blocks.begin()) return word;
  const Block &block = after[-1];
  const uint64_t offset = word - addressOf(block);
  return offset <= block.size ? llvm::xxh3_64bits(block.name) + offset : word;
}

std::map<std::string, uint64_t> Snapshot::digests() const {
  std::map<std::string, uint64_t> digests;
  for (const Block &block : blocks) {
    std::string bytes = block.contents;
    for (uint64_t at = 0, word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
      std::memcpy(&word, &bytes[at], sizeof word);
      word = portable(word);
      std::memcpy(&bytes[at], &word, sizeof word);
    }
    // Variables of several translation units may share a name. A sum does not depend on their order.
    digests[block.name] += llvm::xxh3_64bits(bytes);
  }
  return digests;
}

void ProgramMemory::addBuffer(void *start, size_t size) {
  buffers[start] = {"buffer " + std::to_string(++bufferCount), static_cast<char *>(start), size};
}

void ProgramMemory::addVariable(const void *shadow, const char *name, size_t size) {
  variables[shadow] = {"variable " + llvm::demangle(name), nullptr, size};
}

void ProgramMemory::addManagedVariable(void **pointer, const char *name, size_t size) {
  managedVariables[pointer] = {"managed variable " + llvm::demangle(name), nullptr, size};
}

Snapshot ProgramMemory::snapshot() const {
  std::vector<Block> blocks;
  auto add = [&](const Block &block, void *start) {
    if (start) blocks.push_back({block.name, static_cast<char *>(start), block.size});
  };
  for (const auto &[start, block] : buffers) add(block, start);
  for (const auto &[pointer, block] : managedVariables) add(block, *pointer);
  for (const auto &[shadow, block] : variables) {
    void *start = nullptr;
    // A build may have optimised the variable away, and the program must not see that error.
    if (hipGetSymbolAddress(&start, shadow) != hipSuccess) std::ignore = hipGetLastError();
    add(block, start);
  }
  return Snapshot(std::move(blocks));
}

} // namespace regwave::gpu
