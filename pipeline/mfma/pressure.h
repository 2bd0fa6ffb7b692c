// How many registers are live at each point of a function.
#pragma once

#include "pipeline/mfma/banks.h"

#include "llvm/CodeGen/SlotIndexes.h"

#include <valarray>

namespace llvm {
class LiveIntervals;
}

namespace regwave::mfma {

/// A count for each point that a PressureMeter looks at.
using Pressure = std::valarray<int>;

/// The pressure of a few registers, over just the points where they are live.
struct Load {
  size_t first = 0;
  std::vector<int> counts;

  void addTo(Pressure &pressure) const;
  void takeFrom(Pressure &pressure) const;
  /// The most that it and `others` reach together, within its points.
  int peakWith(const Pressure &others) const;
  /// How much of `excess` it accounts for, summed over its points.
  int shareOf(const Pressure &excess) const;
};

class PressureMeter {
public:
  enum class Points {
    Fixed, ///< The starts of blocks, and calls. No order of instructions can lower the pressure there.
    Everywhere,
  };

  PressureMeter(const llvm::MachineFunction &function, const llvm::LiveIntervals &intervals, Points where);

  Load of(llvm::ArrayRef<llvm::Register> registers) const;
  /// Registers that may be in either bank count as VGPRs, which the allocator tries first.
  Pressure of(Bank bank) const;
  /// At each call, the registers in which no value can outlive it.
  Pressure clobberedByCalls(Bank bank) const;

private:
  const llvm::MachineFunction &function;
  const llvm::LiveIntervals &intervals;
  std::vector<llvm::SlotIndex> points;
};

} // namespace regwave::mfma
