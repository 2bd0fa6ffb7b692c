// Most of SelectionDAG's faults lie between two steps of one pass, where no added pass can see them. So the repairs
// override the functions through which it calls AMDGPU's code, and check or prepare each call.
#include "pipeline/framework/overrides.h"
#include "pipeline/repairs/selection/dag.h"
#include "pipeline/repairs/selection/passes.h"

#include "llvm/CodeGen/SelectionDAGISel.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

SDValue combine(const TargetLowering &lowering, SDNode *node, TargetLowering::DAGCombinerInfo &combiner) {
  if (mustNotCombine(node, combiner.DAG)) return {};
  const SDValue replacement = stock<&TargetLowering::PerformDAGCombine>(lowering, node, combiner);
  // A combine that returns its own node has changed the DAG in place, and may have deleted the node.
  if (!replacement || replacement.getNode() == node) return replacement;
  return isWrongCombine(node, replacement, combiner.DAG) ? SDValue() : replacement;
}

SDValue lower(const TargetLowering &lowering, SDValue operation, SelectionDAG &dag) {
  return lowerCorrectly(operation, dag,
                        [&](SDValue each) { return stock<&TargetLowering::LowerOperation>(lowering, each, dag); });
}

struct OpenLowering : TargetLowering {
  /// A quotient and a remainder of 16 bits are joined into one node, which counts as legal but has no instruction.
  static void keepNarrowDivisionsApart(const TargetLowering &lowering) {
    void (TargetLoweringBase::*setAction)(unsigned, MVT, LegalizeAction) = &OpenLowering::setOperationAction;
    for (unsigned opcode : {ISD::SDIVREM, ISD::UDIVREM})
      (const_cast<TargetLowering &>(lowering).*setAction)(opcode, MVT::i16, Expand);
  }
};

/// Each subtarget has its own lowering.
bool selectFunction(SelectionDAGISel &selector, MachineFunction &function) {
  const TargetLowering &lowering = *function.getSubtarget().getTargetLowering();
  overrideVirtual<&TargetLowering::PerformDAGCombine, combine>(lowering);
  overrideVirtual<&TargetLowering::LowerOperation, lower>(lowering);
  OpenLowering::keepNarrowDivisionsApart(lowering);
  return stock<&SelectionDAGISel::runOnMachineFunction>(selector, function);
}

void prepareForPatterns(SelectionDAGISel &selector) {
  stock<&SelectionDAGISel::PreprocessISelDAG>(selector);
  avoidWrongPatterns(*selector.CurDAG);
  carryBetweenUnits(*selector.CurDAG);
}

bool matchOperand(SelectionDAGISel &selector, SDNode *root, SDNode *user, SDValue value, unsigned pattern,
                  SmallVectorImpl<std::pair<SDValue, SDNode *>> &recorded) {
  const size_t first = recorded.size();
  if (!stock<&SelectionDAGISel::CheckComplexPattern>(selector, root, user, value, pattern, recorded)) return false;
  return value.getNode() != root ||
         mendTruthTable(value, MatchedOperands(recorded).drop_front(first), *selector.CurDAG);
}

} // namespace

void mendSelector(SelectionDAGISel &selector) {
  overrideVirtual<&SelectionDAGISel::runOnMachineFunction, selectFunction>(selector);
  overrideVirtual<&SelectionDAGISel::PreprocessISelDAG, prepareForPatterns>(selector);
  overrideVirtual<&SelectionDAGISel::CheckComplexPattern, matchOperand>(selector);
}

} // namespace regwave::repairs
