// A function laid out in a line, so that a live range is an interval and a question about it is a comparison.
#pragma once

#include "llvm/ADT/DenseMap.h"

#include <vector>

namespace llvm {
class MachineBasicBlock;
class MachineDominatorTree;
class MachineFunction;
class MachineInstr;
class MachineLoop;
} // namespace llvm

namespace regwave {
class MachineAnalyses;
} // namespace regwave

namespace regwave::remat {

/// The moment before an instruction, or the end of a block. What dominates comes first.
using Point = unsigned;
constexpr Point Nowhere = ~0u;

/// The points from `begin` up to, but without, `end`.
struct Span {
  Point begin = 0, end = 0;
};

struct Block {
  llvm::MachineBasicBlock *code;
  const llvm::MachineLoop *loop;
  float frequency; ///< Runs for each run of the function.
  Point first, last;
  /// Code may go in between these two: after EXEC is restored, and before it is saved for the branch.
  Point firstPlace, lastPlace;
  /// Blocks with the same number run the same lanes. Zero where the lanes are not known.
  unsigned lanes = 0;
};

class Timeline {
public:
  /// The control flow must be reducible, with no block out of reach.
  Timeline(llvm::MachineFunction &function, MachineAnalyses &analyses);
  static bool canLayOut(llvm::MachineFunction &function, MachineAnalyses &analyses);

  Point size() const { return instructions.size(); }
  /// Null at the end of a block.
  llvm::MachineInstr *instructionAt(Point point) const { return instructions[point]; }
  Point pointOf(const llvm::MachineInstr &instruction) const { return points.at(&instruction); }
  const std::vector<Block> &blocks() const { return order; }
  const Block &blockAt(Point point) const { return order[blockIndexAt[point]]; }
  const Block &blockOf(const llvm::MachineBasicBlock &code) const;
  Span spanOf(const llvm::MachineLoop &loop) const { return loopSpans.at(&loop); }

  /// Whether every path to `later` has run the instruction at `earlier`.
  bool precedes(Point earlier, Point later) const;
  /// The last point that every path to `a` and every path to `b` pass.
  Point lastCommonPoint(Point a, Point b) const;
  /// The last point that every path into the loop passes.
  Point lastPointBefore(const llvm::MachineLoop &loop) const;
  /// Whether the way from `from` to `to` leaves a loop.
  bool leavesLoop(Point from, Point to) const;
  /// Where the life of a value ends that is written at `def` and read at `use`. It lasts through any loop it enters.
  Point reach(Point def, Point use) const;

  /// Whether a vector instruction at `def` gives the same at `place`, in each lane that runs there or after it.
  bool keepsLanes(Point def, Point place) const;
  bool runsSameLanes(Point a, Point b) const { return blockAt(a).lanes == blockAt(b).lanes; }

private:
  void append(llvm::MachineBasicBlock &code, MachineAnalyses &analyses);
  void findLanes(llvm::MachineFunction &function);

  const llvm::MachineDominatorTree &dominators;
  std::vector<Block> order;
  std::vector<llvm::MachineInstr *> instructions;
  std::vector<unsigned> blockIndexAt, blockIndexByNumber;
  llvm::DenseMap<const llvm::MachineInstr *, Point> points;
  llvm::DenseMap<const llvm::MachineLoop *, Span> loopSpans;
};

} // namespace regwave::remat
