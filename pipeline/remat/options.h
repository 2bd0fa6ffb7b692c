// What the user has asked of the pass, for one function.
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace regwave::remat {

struct Options {
  unsigned targetWaves = 0; ///< Zero for as many as can be had.
  bool isAggressive = false;
};

/// An attribute or annotation of the function overrides the command line. A bad value is diagnosed as an error.
Options optionsFor(const llvm::Function &function);

} // namespace regwave::remat
