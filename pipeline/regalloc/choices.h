// Reads the values of the allocator options.
#pragma once

#include "pipeline/regalloc/phases.h"

#include "llvm/Support/Error.h"

#include <optional>

namespace regwave {

/// What the options have named so far. Each error says what to type instead.
class AllocatorChoices {
public:
  /// `name` is such as "greedy".
  llvm::Error choose(const Phase &phase, llvm::StringRef name);
  /// `list` is such as "greedy<sgpr>,fast<wwm>".
  llvm::Error chooseFromList(llvm::StringRef list);

  Allocators allocators() const;

private:
  llvm::Error chooseFromElement(llvm::StringRef element);

  std::array<std::optional<Allocator>, Phases.size()> named;
};

} // namespace regwave
