// The repairs that work within SelectionDAG. selector.cpp calls each at its step.
#pragma once

#include "llvm/CodeGen/SelectionDAG.h"
#include "llvm/CodeGen/SelectionDAGTargetInfo.h"

namespace regwave::repairs {

/// Such as "PERM" for AMDGPUISD::PERM. It is empty for a node that all targets have.
inline llvm::StringRef targetName(const llvm::SDNode *node, const llvm::SelectionDAG &dag) {
  if (!node->isTargetOpcode()) return {};
  return llvm::StringRef(dag.getSelectionDAGInfo().getTargetNodeName(node->getOpcode())).split("::").second;
}

/// Whether AMDGPU's combine of this node would be wrong.
bool mustNotCombine(llvm::SDNode *node, llvm::SelectionDAG &dag);
/// Whether AMDGPU's combine has been wrong to replace the node with `replacement`.
bool isWrongCombine(llvm::SDNode *node, llvm::SDValue replacement, llvm::SelectionDAG &dag);
/// The same, for the combines that form v_perm_b32 and v_dot4.
bool tracksBytesWrongly(llvm::SDNode *node, llvm::SDValue replacement, llvm::SelectionDAG &dag);

using Lowering = llvm::function_ref<llvm::SDValue(llvm::SDValue)>;
/// Lowers an operation, with the help of AMDGPU's own lowering.
llvm::SDValue lowerCorrectly(llvm::SDValue operation, llvm::SelectionDAG &dag, Lowering stockLowering);

/// Reshapes the nodes that a wrong pattern would match.
void avoidWrongPatterns(llvm::SelectionDAG &dag);
/// Reshapes the wide sums and differences whose carry passes from the scalar unit to the vector unit.
void carryBetweenUnits(llvm::SelectionDAG &dag);

/// The operands that one of AMDGPU's complex patterns has made of a value.
using MatchedOperands = llvm::MutableArrayRef<std::pair<llvm::SDValue, llvm::SDNode *>>;
/// Returns false if the match cannot be mended.
bool mendTruthTable(llvm::SDValue root, MatchedOperands operands, llvm::SelectionDAG &dag);

} // namespace regwave::repairs
