// The data flow of a function after coalescing, when a register may be written many times and in parts.
#pragma once

#include "pipeline/remat/instructions.h"
#include "pipeline/remat/pressure.h"
#include "pipeline/remat/timeline.h"

namespace llvm {
class LiveRange;
} // namespace llvm

namespace regwave::remat {

using ValueId = unsigned;
using ReadId = unsigned;

/// One dword of a virtual register, as one instruction wrote it or as paths merged it.
struct Value {
  Bank bank;
  uint8_t dword;
  bool isMerged;
  bool isOnlyWrite;                ///< Nothing else writes this dword, so its life can be made longer.
  Point def;                       ///< For a merged value, the start of its block.
  Point mergesAt = 0;              ///< It must live up to here to become part of a merged value.
  llvm::SmallVector<Span, 1> life; ///< In order.
  llvm::SmallVector<ReadId, 2> reads;

  Point end() const { return life.empty() ? def + 1 : life.back().end; }
  bool isLiveAt(Point point) const;
};

/// An operand that reads a virtual register.
struct Read {
  Point at;
  const llvm::MachineOperand *operand;
  bool isWhole; ///< Each of its dwords has a value.
  llvm::SmallVector<ValueId, 2> values;
};

/// An instruction.
struct Step {
  Obstacle obstacle = Obstacle::Effects;
  bool dependsOnExec = false;
  bool flagsAreLive = false; ///< SCC or VCC is live into it.
  bool flagsEscape = false;  ///< It writes one of them for a reader that does not have it as its `flagSource`.
  Cost cost;
  Point flagSource = Nowhere; ///< Writes the SCC or VCC that it reads.
  const llvm::MachineOperand *flagUse = nullptr;
  llvm::SmallVector<ReadId, 3> reads;
  llvm::SmallVector<ValueId, 2> writes;
};

class ValueGraph {
public:
  ValueGraph(const llvm::MachineFunction &function, const llvm::LiveIntervals &intervals, const Timeline &timeline);

  const Timeline &timeline;
  mutable InstructionRules rules; ///< Remembers what it finds about each opcode.
  std::vector<Value> values;
  std::vector<Read> reads;
  std::vector<Step> steps; ///< By point.

private:
  /// The values of some dwords of a register: for each value number of `range`, one for each dword.
  struct Part {
    const llvm::LiveRange *range;
    uint32_t dwords;
    ValueId first;

    ValueId valueOf(unsigned number, unsigned dword) const;
  };

  void addSteps(const Block &block);
  void followFlags(const Block &block);
  void addRegister(llvm::Register reg);
  bool canFollow(llvm::Register reg) const;
  Part addPart(llvm::Register reg, const llvm::LiveRange &range, uint32_t dwords);
  void addRead(const llvm::MachineOperand &use, llvm::ArrayRef<Part> parts);
  uint32_t dwordsOf(llvm::Register reg, unsigned subRegister = 0) const;
  Point pointAt(llvm::SlotIndex slot) const;
  void addSpans(llvm::SlotIndex start, llvm::SlotIndex end, llvm::SmallVectorImpl<Span> &life) const;

  const llvm::MachineRegisterInfo &registers;
  const llvm::LiveIntervals &intervals;
};

} // namespace regwave::remat
