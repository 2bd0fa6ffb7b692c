// What `regwave stats` prints: the figures that code objects give without being run.
#pragma once

#include "target/code_object.h"

#include "llvm/Support/raw_ostream.h"

#include <span>

namespace regwave {

struct TargetCode {
  std::string target; ///< As the binary names it.
  CodeObject code;
};

void printStats(llvm::raw_ostream &out, std::span<const TargetCode> targets);
std::string statsAsJson(std::span<const TargetCode> targets);

} // namespace regwave
