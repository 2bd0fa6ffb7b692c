// Where lanes may differ in an operand that must be uniform, such as the target of a call, a loop serves them in turns
// and ends with no lane on. GlobalISel restores EXEC after it by a terminator, so the allocator may reload before that:
//
//   scratch_load_b32 v12, off, off          ; loads no lane
//   s_mov_b32 exec_lo, s83
//
// The terminator becomes an ordinary instruction, as SelectionDAG has it, and the allocator then reloads after it.
#include "pipeline/framework/amdgpu_names.h"
#include "pipeline/repairs/global_isel/generic.h"
#include "pipeline/repairs/global_isel/passes.h"

using namespace llvm;

namespace regwave::repairs {

bool restoreExecAfterWaterfalls(MachineFunction &function, MachineAnalyses &) {
  const auto loops = instructionsWhere(function, [](const MachineInstr &instruction) {
    return instruction.isTerminator() && nameOf(instruction) == "SI_WATERFALL_LOOP";
  });
  for (const MachineInstr *loop : loops)
    for (MachineBasicBlock *next : loop->getParent()->successors()) {
      const auto restore = next->getFirstNonDebugInstr();
      StringRef name = restore == next->end() ? "" : nameOf(*restore);
      if (name.starts_with("S_MOV_") && name.consume_back("_term"))
        restore->setDesc(function.getSubtarget().getInstrInfo()->get(AmdgpuNames::of(function).opcode(name)));
    }
  return !loops.empty();
}

} // namespace regwave::repairs
