#pragma once

#include "simulator/translate/meanings.h"
#include "simulator/translate/translation.h"

namespace regwave::sim {

/// Adds to `module` the function `name`, which is to be the code of `translation`.
void emitBlocks(llvm::Module &module, const std::string &name, const std::vector<Block> &blocks, unsigned waveSize,
                Meanings &meanings, Translation &translation);

} // namespace regwave::sim
