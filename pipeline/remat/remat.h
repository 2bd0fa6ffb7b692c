#pragma once

#include "pipeline/framework/pass.h"

namespace regwave {

constexpr const char *RematPassName = "regwave-remat";

bool rematerialiseAroundHotBlocks(llvm::MachineFunction &function, MachineAnalyses &analyses);

} // namespace regwave
