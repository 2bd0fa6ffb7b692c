// On CDNA the compiler must put wait states between some pairs of instructions. LLVM knows the rules, but its search
// for the first of a pair misses in two ways.
//
// 1. It visits each earlier block once, by whichever path it meets first. If that is the long way round, as here
//    through the loop, it takes the pair to be further apart than it is:
//
//        v_mov_b64 v[4:5], s[2:3]
//      loop:
//        v_mfma_i32_16x16x32_i8 v[0:3], v[6:7], v[4:5], v[0:3]
//
// 2. It forgets the start of a clause of loads after five instructions, and at inline assembly that has no code, such
//    as the comment on an array's lifetime. So a later load may overwrite the address of the first, and the clause
//    cannot be replayed after a page fault.
//
// So LLVM's recogniser is asked again: about one path at a time, and with a memory as long as the clause.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/repairs/hazards/passes.h"
#include "target/gpu.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/ScheduleHazardRecognizer.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// The most wait states that a rule of the manuals asks for.
constexpr unsigned Reach = 20;

struct OpenRecognizer : ScheduleHazardRecognizer {
  static void setMemory(ScheduleHazardRecognizer &recognizer, unsigned instructions) {
    recognizer.*&OpenRecognizer::MaxLookAhead = instructions;
  }
};

class WaitStates {
public:
  explicit WaitStates(MachineFunction &function)
      : function(function), instructions(*function.getSubtarget().getInstrInfo()),
        recognizer(instructions.CreateTargetPostRAHazardRecognizer(function)) {}

  bool run() {
    for (MachineBasicBlock &block : function) padEntries(block);
    breakClauses();
    return changed;
  }

private:
  bool emitsNothing(const MachineInstr &instruction) const {
    if (instruction.isInlineAsm()) return instructions.getInstSizeInBytes(instruction) == 0;
    return instruction.isMetaInstruction() || instruction.isBundle();
  }

  unsigned lengthOf(const MachineInstr &instruction) const {
    if (instructions.getName(instruction.getOpcode()) == "S_NOP") return instruction.getOperand(0).getImm() + 1;
    return emitsNothing(instruction) || instruction.isInlineAsm() ? 0 : 1;
  }

  /// Calls `visit` on the instructions that are in reach of the block's start, and returns their length.
  unsigned visitHead(MachineBasicBlock &block, function_ref<void(MachineInstr &)> visit = {}) const {
    unsigned length = 0;
    for (MachineInstr &instruction : block.instrs()) {
      if (length >= Reach) break;
      if (visit && !emitsNothing(instruction)) visit(instruction);
      length += lengthOf(instruction);
    }
    return length;
  }

  unsigned missingAtTarget() {
    unsigned missing = 0;
    visitHead(*target, [&](MachineInstr &each) { missing = std::max(missing, recognizer->PreEmitNoops(&each)); });
    return missing;
  }

  /// What the target lacks on the paths through the edge from `from` to `to`, which is `distance` wait states before
  /// it. For as long as that takes, `to` has no other predecessor.
  unsigned missingThrough(MachineBasicBlock &from, MachineBasicBlock &to, unsigned distance, bool hasJoin) {
    const auto predecessors = to_vector(to.predecessors());
    hasJoin |= predecessors.size() > 1;
    std::ranges::fill(to.predecessors(), &from);
    distance += visitHead(from);
    unsigned missing = 0;
    if (unsigned &best = shortest.try_emplace(&from, Reach).first->second; distance < best && !from.pred_empty()) {
      best = distance;
      for (MachineBasicBlock *earlier : to_vector(from.predecessors()))
        missing = std::max(missing, missingThrough(*earlier, from, distance, hasJoin));
    } else if (hasJoin) {
      missing = missingAtTarget();
    }
    copy(predecessors, to.pred_begin());
    return missing;
  }

  void padEntries(MachineBasicBlock &block) {
    target = &block;
    for (MachineBasicBlock *from : to_vector(block.predecessors())) {
      shortest = {{&block, 0}};
      const unsigned missing = missingThrough(*from, block, 0, /*hasJoin=*/false);
      if (missing == 0) continue;
      // Ahead of a loop they are paid once.
      if (from->succ_size() == 1)
        instructions.insertNoops(*from, from->getFirstTerminator(), missing);
      else
        instructions.insertNoops(block, block.begin(), missing);
      changed = true;
    }
  }

  /// A clause goes on into the next block, as execution may.
  void breakClauses() {
    const unsigned remembered = recognizer->getMaxLookAhead();
    unsigned length = 0;
    bool hasAssembly = false;
    for (MachineBasicBlock &block : function)
      for (MachineInstr &instruction : block.instrs()) {
        hasAssembly = length > 0 && (hasAssembly || instruction.isInlineAsm());
        if (emitsNothing(instruction)) continue;
        if (!instruction.getDesc().mayLoad() && !instruction.getDesc().mayStore()) {
          length = 0;
          continue;
        }
        if ((length > remembered || hasAssembly) && recognizer->PreEmitNoops(&instruction) > 0) {
          const unsigned nop = AmdgpuNames::of(function).opcode("S_NOP");
          BuildMI(block, instruction, instruction.getDebugLoc(), instructions.get(nop)).addImm(0);
          length = 0;
          changed = true;
        }
        if (length == 0) recognizer->Reset();
        OpenRecognizer::setMemory(*recognizer, ++length);
        recognizer->EmitInstruction(&instruction);
        recognizer->AdvanceCycle();
      }
  }

  MachineFunction &function;
  const TargetInstrInfo &instructions;
  const std::unique_ptr<ScheduleHazardRecognizer> recognizer;
  MachineBasicBlock *target = nullptr;
  DenseMap<const MachineBasicBlock *, unsigned> shortest; ///< From a block's start to the target, of the paths so far.
  bool changed = false;
};

} // namespace

bool completeWaitStates(MachineFunction &function, MachineAnalyses &) {
  const Gpu *gpu = findGpu(function.getSubtarget().getCPU());
  return gpu && gpu->isCdna() && WaitStates(function).run();
}

} // namespace regwave::repairs
