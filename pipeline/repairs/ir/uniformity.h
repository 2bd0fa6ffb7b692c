// What the repairs of uniformity share.
#pragma once

#include "pipeline/repairs/ir/target_info.h"

namespace regwave::repairs {

/// Whether it is the same in all lanes and at all times. The analysis cannot be asked, because it is what asks us.
bool isFixedForWave(const TargetInfo &info, const llvm::Value *value, unsigned depth = 0);

bool recordsDivergentExit(const TargetInfo &info, const llvm::PHINode &phi);

} // namespace regwave::repairs
