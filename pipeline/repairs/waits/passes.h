// Repairs of the passes that insert waits for memory, and fences.
#pragma once

#include "pipeline/framework/pass.h"

#include <vector>

namespace regwave::repairs {

bool noteBufferAtomics(llvm::Function &function, const llvm::TargetMachine &target, llvm::FunctionAnalysisManager &);
bool scopeBufferAtomics(llvm::MachineFunction &function, MachineAnalyses &);
bool tagOrderings(llvm::MachineFunction &function, MachineAnalyses &);
bool untagOrderings(llvm::MachineFunction &function, MachineAnalyses &);
bool markFences(llvm::MachineFunction &function, MachineAnalyses &);
bool completeWaits(llvm::MachineFunction &function, MachineAnalyses &);

inline std::vector<Pass> waitPasses() {
  return {{"regwave-note-buffer-atomics", Stage::CodeGenStart, noteBufferAtomics},
          {"regwave-tag-orderings", afterPass("machine-latecleanup"), tagOrderings},
          {"regwave-untag-orderings", Stage::BeforeWaitInsertion, untagOrderings},
          {"regwave-scope-buffer-atomics", Stage::BeforeWaitInsertion, scopeBufferAtomics},
          {"regwave-mark-fences", Stage::AfterFences, markFences},
          {"regwave-complete-waits", Stage::AfterCounterWaits, completeWaits}};
}

} // namespace regwave::repairs
