#include "pipeline/remat/timeline.h"

#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/framework/machine_analyses.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachinePostDominators.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace regwave::remat {
namespace {

/// A reverse post-order in which a loop's blocks come before the blocks that follow the loop.
std::vector<MachineBasicBlock *> loopsFirstOrder(MachineFunction &function, const MachineLoopInfo &loops) {
  std::vector<MachineBasicBlock *> finished, path{&function.front()};
  BitVector seen(function.getNumBlockIDs());
  seen.set(function.front().getNumber());
  while (!path.empty()) {
    MachineBasicBlock *next = nullptr;
    for (MachineBasicBlock *successor : path.back()->successors())
      if (!seen[successor->getNumber()] && (!next || loops.getLoopDepth(successor) < loops.getLoopDepth(next)))
        next = successor;
    if (next) {
      seen.set(next->getNumber());
      path.push_back(next);
    } else {
      finished.push_back(path.back());
      path.pop_back();
    }
  }
  return {finished.rbegin(), finished.rend()};
}

/// What an instruction does to EXEC, in the terms of si-lower-control-flow and of waterfall loops.
enum class ExecEffect { None, Saves, Narrows, Settles, Unknown };

class ExecEffects {
public:
  explicit ExecEffects(const MachineFunction &function) : instructions(*function.getSubtarget().getInstrInfo()) {
    const AmdgpuNames &names = AmdgpuNames::of(function);
    exec = {names.reg("EXEC"), names.reg("EXEC_LO"), names.reg("EXEC_HI")};
    for (StringRef name : {"STRICT_WWM", "STRICT_WQM", "WQM", "SOFT_WQM", "V_SET_INACTIVE_B32"})
      wholeWaveMarkers.push_back(names.opcode(name));
  }

  ExecEffect of(const MachineInstr &instruction) const {
    // The writes of EXEC that these ask for come only after scheduling.
    if (is_contained(wholeWaveMarkers, instruction.getOpcode())) return ExecEffect::Unknown;
    if (!namesExec(instruction.all_defs())) return ExecEffect::None;
    if (instruction.isCopy() && instruction.getOperand(0).getReg().isVirtual()) return ExecEffect::Saves;
    const MachineBasicBlock &block = *instruction.getParent();
    const StringRef name = instructions.getName(instruction.getOpcode());
    if (name.starts_with("S_OR_") && namesExec(instruction.all_uses())) return ExecEffect::Settles;
    if (name.ends_with("_term")) return block.succ_size() == 2 ? ExecEffect::Narrows : ExecEffect::Unknown;
    if (name.starts_with("S_AND_SAVEEXEC_") && any_of(block.predecessors(), endsWaterfall)) return ExecEffect::Settles;
    if (name.starts_with("S_MOV_") && block.pred_size() == 1 && endsWaterfall(*block.pred_begin()))
      return ExecEffect::Settles;
    return ExecEffect::Unknown;
  }

  bool narrows(const MachineBasicBlock &block) const {
    return any_of(block.terminators(), [&](const MachineInstr &each) { return of(each) == ExecEffect::Narrows; });
  }

  bool isReadIn(const MachineBasicBlock &block) const {
    return any_of(block, [&](const MachineInstr &each) { return namesExec(each.all_uses()); });
  }

private:
  static bool endsWaterfall(const MachineBasicBlock *block) {
    const unsigned branch = AmdgpuNames::of(*block->getParent()).opcode("SI_WATERFALL_LOOP");
    return any_of(block->terminators(), [&](const MachineInstr &each) { return each.getOpcode() == branch; });
  }

  bool namesExec(auto operands) const {
    return any_of(operands, [&](const MachineOperand &operand) { return is_contained(exec, operand.getReg()); });
  }

  const TargetInstrInfo &instructions;
  std::array<Register, 3> exec;
  SmallVector<unsigned> wholeWaveMarkers;
};

bool losesLanes(const MachineLoop &loop, const ExecEffects &effects) {
  SmallVector<MachineBasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  return any_of(exiting, [&](const MachineBasicBlock *block) { return effects.narrows(*block); });
}

} // namespace

bool Timeline::canLayOut(MachineFunction &function, MachineAnalyses &analyses) {
  ReversePostOrderTraversal<MachineBasicBlock *> blocks(&function.front());
  return range_size(blocks) == function.size() &&
         !containsIrreducibleCFG<MachineBasicBlock *>(blocks, analyses.loops());
}

Timeline::Timeline(MachineFunction &function, MachineAnalyses &analyses)
    : dominators(analyses.dominators()), blockIndexByNumber(function.getNumBlockIDs()) {
  points.reserve(function.getInstructionCount());
  for (MachineBasicBlock *code : loopsFirstOrder(function, analyses.loops())) append(*code, analyses);
  findLanes(function);
}

void Timeline::append(MachineBasicBlock &code, MachineAnalyses &analyses) {
  const Point first = size();
  Point firstTerminator = Nowhere;
  for (MachineInstr &instruction : code) {
    if (instruction.isDebugOrPseudoInstr()) continue;
    if (instruction.isTerminator()) firstTerminator = std::min(firstTerminator, size());
    points[&instruction] = size();
    instructions.push_back(&instruction);
  }
  const Point last = size();
  instructions.push_back(nullptr);
  blockIndexAt.resize(size(), order.size());
  blockIndexByNumber[code.getNumber()] = order.size();
  order.push_back({.code = &code,
                   .loop = analyses.loops().getLoopFor(&code),
                   .frequency = static_cast<float>(analyses.blockFrequency().getBlockFreqRelativeToEntryBlock(&code)),
                   .first = first,
                   .last = last,
                   .firstPlace = first,
                   .lastPlace = std::min(firstTerminator, last)});
  for (const MachineLoop *loop = order.back().loop; loop; loop = loop->getParentLoop())
    loopSpans.try_emplace(loop, Span{first}).first->second.end = size();
}

// In structured control flow, a block runs no lane that its dominators did not run, unless a loop ends in between.
void Timeline::findLanes(MachineFunction &function) {
  const ExecEffects effects(function);
  const MachinePostDominatorTree postDominators(function);
  // Not if the function sets EXEC in ways other than those of structured control flow.
  bool lanesKnown = function.getFunction().getCallingConv() != CallingConv::AMDGPU_PS;
  unsigned count = 0;
  for (Block &block : order) {
    for (Point point = block.first; point < block.last; ++point) {
      const ExecEffect effect = effects.of(*instructions[point]);
      if (effect == ExecEffect::Saves) block.lastPlace = std::min(block.lastPlace, point);
      if (effect == ExecEffect::Settles || effect == ExecEffect::Unknown) block.firstPlace = point + 1;
      lanesKnown &= effect != ExecEffect::Unknown;
    }
    block.lanes = ++count;
    const MachineDomTreeNode *node = dominators.getNode(block.code)->getIDom();
    if (!node || (block.loop && block.loop->getHeader() == block.code && losesLanes(*block.loop, effects))) continue;
    const Block *above = &blockOf(*node->getBlock());
    const bool branchesUniformly = !effects.narrows(*above->code) && !leavesLoop(above->last, block.first);
    while (leavesLoop(above->last, block.first)) above = &blockAt(lastPointBefore(*above->loop));
    if (branchesUniformly || postDominators.dominates(block.code, above->code)) block.lanes = above->lanes;
  }
  // Where two regions end with only scalar code between them, the first restore of EXEC has been left out.
  for (Block &block : reverse(order)) {
    const Block *next = block.code->succ_size() == 1 ? &blockOf(**block.code->succ_begin()) : nullptr;
    const bool awaitsRestore = next && (next->firstPlace != next->first || !next->lanes);
    if (!lanesKnown || (awaitsRestore && !effects.isReadIn(*block.code))) block.lanes = 0;
  }
}

const Block &Timeline::blockOf(const MachineBasicBlock &code) const {
  return order[blockIndexByNumber[code.getNumber()]];
}

bool Timeline::precedes(Point earlier, Point later) const {
  return earlier < later && dominators.dominates(blockAt(earlier).code, blockAt(later).code);
}

Point Timeline::lastCommonPoint(Point a, Point b) const {
  const Block &common = blockOf(*dominators.findNearestCommonDominator(blockAt(a).code, blockAt(b).code));
  return std::min({a, b, common.last});
}

Point Timeline::lastPointBefore(const MachineLoop &loop) const {
  return blockOf(*dominators.getNode(loop.getHeader())->getIDom()->getBlock()).last;
}

bool Timeline::leavesLoop(Point from, Point to) const {
  const MachineLoop *loop = blockAt(from).loop;
  return loop && !loop->contains(blockAt(to).loop);
}

Point Timeline::reach(Point def, Point use) const {
  const MachineLoop *entered = nullptr;
  for (const MachineLoop *loop = blockAt(use).loop; loop && !loop->contains(blockAt(def).loop);
       loop = loop->getParentLoop())
    entered = loop;
  return entered ? spanOf(*entered).end : use + 1;
}

bool Timeline::keepsLanes(Point def, Point place) const {
  const Block &home = blockAt(def);
  // Lanes leave a loop on different trips, and each keeps the value of its own last one.
  return home.lanes && def >= home.firstPlace && blockAt(place).lanes && !leavesLoop(def, place);
}

} // namespace regwave::remat
