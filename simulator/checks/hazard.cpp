#include "simulator/checks/hazard.h"

#include "llvm/BinaryFormat/ELF.h"

namespace regwave::sim {
namespace {

using enum Architecture;

/// Whether the code may run where a page fault makes the hardware repeat a clause of memory instructions.
bool allowsReplay(const CodeObject &code) {
  using namespace llvm::ELF;
  Elf64_Ehdr header;
  std::memcpy(&header, code.bytes.data(), sizeof header);
  const unsigned xnack = header.e_flags & EF_AMDGPU_FEATURE_XNACK_V4;
  return xnack == EF_AMDGPU_FEATURE_XNACK_ANY_V4 || xnack == EF_AMDGPU_FEATURE_XNACK_ON_V4;
}

struct Part {
  Hardware hardware;
  std::unique_ptr<Checker> (*make)(const Launch &, Collector &);
};

// clang-format off
constexpr Part Parts[] = {
  {{Cdna2, Cdna4}, makeWaitStateChecker},
  {{Cdna2, Rdna4}, makeOperandChecker},
  {{Rdna3, Rdna4}, makeForwardingChecker},
  {{Rdna3, Rdna3, 64}, makeMaskWriteChecker},
  {{Rdna4, Rdna4}, makeSgprReadChecker},
  {{Rdna4, Rdna4}, makeExpertModeChecker},
};
// clang-format on

} // namespace

void addHazardCheckers(std::vector<std::unique_ptr<Checker>> &checkers, const Launch &launch, Collector &collector) {
  for (const Part &part : Parts)
    if (part.hardware.runs(launch)) checkers.push_back(part.make(launch, collector));
  if (allowsReplay(launch.module.code())) checkers.push_back(makeClauseChecker(launch, collector));
}

} // namespace regwave::sim
