// AMDGPU's DAG combines that lack a condition. Each function here is that condition, and where it holds the node stays
// as it is.
#include "pipeline/repairs/selection/dag.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// (x + y) + carry becomes one add with carry, which also carries out what x + y has dropped. So with subtraction.
bool mergesAnotherCarry(const SDNode *node) {
  const unsigned inner = node->getOpcode() == ISD::UADDO_CARRY ? ISD::ADD : ISD::SUB;
  const SDValue operand = node->getOperand(0);
  return operand.getOpcode() == inner && !operand->getFlags().hasNoUnsignedWrap() &&
         isNullConstant(node->getOperand(1)) && node->hasAnyUseOfValue(1);
}

/// -med3(a, b, c) becomes med3(-a, -b, -c). Beside a NaN, either is the lesser of the other two.
bool negatesMedianOfNan(const SDNode *node, const SelectionDAG &dag) {
  const SDValue median = node->getOperand(0);
  return targetName(median.getNode(), dag) == "FMED3" && !median->getFlags().hasNoNaNs() &&
         !all_of(median->op_values(), [&](SDValue operand) { return dag.isKnownNeverNaN(operand); });
}

/// What is asserted of a truncated value is asserted of the whole, including the bits that were cut off.
bool assertsBitsThatAreCutOff(const SDNode *node, const SelectionDAG &dag) {
  const SDValue truncated = node->getOperand(0);
  if (truncated.getOpcode() != ISD::TRUNCATE) return false;
  const SDValue whole = truncated.getOperand(0);
  const unsigned kept = truncated.getScalarValueSizeInBits();
  return node->getOpcode() == ISD::AssertZext ? dag.computeKnownBits(whole).countMaxActiveBits() > kept
                                              : dag.ComputeMaxSignificantBits(whole) > kept;
}

/// A sum of products of byte vectors is taken for one of bytes, and becomes a dot product whose type crashes LLVM.
bool sumsProductsOfByteVectors(const SDNode *node) {
  const EVT type = node->getValueType(0);
  return type.isVector() && type.getScalarType() == MVT::i8 &&
         any_of(node->op_values(), [](SDValue term) { return term.getOpcode() == ISD::MUL; });
}

/// An unsigned field at offset 0 becomes its source if the bits above it are all alike, though they may be ones.
bool dropsMaskOfField(const SDNode *node, SDValue replacement, const SelectionDAG &dag) {
  const auto *width = dyn_cast<ConstantSDNode>(node->getOperand(2));
  return width && replacement == node->getOperand(0) &&
         dag.computeKnownBits(replacement).countMaxActiveBits() > width->getZExtValue() % 32;
}

/// (x < K || x > K) ? y : K takes x for the second K, to save a constant. But x may be a NaN.
bool takesNanForConstant(const SDNode *node, SDValue replacement, const SelectionDAG &dag) {
  const SDValue condition = node->getOperand(0);
  if (condition.getOpcode() != ISD::SETCC || cast<CondCodeSDNode>(condition.getOperand(2))->get() != ISD::SETONE)
    return false;
  // If y is x, the new select has folded away.
  const bool isSelect = replacement.getOpcode() == ISD::SELECT && replacement.getOperand(0) == condition;
  const SDValue taken = isSelect ? replacement.getOperand(2) : replacement;
  return taken != node->getOperand(2) && is_contained(condition->op_values(), taken) &&
         !condition->getFlags().hasNoNaNs() && !dag.isKnownNeverNaN(taken);
}

/// x == 0 ? -1 : clz(x) becomes the 32-bit instruction, which also counts the zeros that extend a narrower x.
bool countsZerosOfExtension(SDValue replacement, const SelectionDAG &dag) {
  return replacement.getOpcode() == ISD::TRUNCATE && targetName(replacement.getOperand(0).getNode(), dag) == "FFBH_U32";
}

/// Two minimumnum become v_min3 before their operands are quieted. In IEEE mode, which RDNA4 has dropped, that takes
/// a signalling NaN for the least. The combine comes again after the quieting. So with maximumnum.
bool skipsQuieting(SDValue replacement, const SelectionDAG &dag) {
  return is_contained({"FMIN3", "FMAX3"}, targetName(replacement.getNode(), dag)) &&
         !all_of(replacement->op_values(), [&](SDValue operand) { return dag.isKnownNeverSNaN(operand); }) &&
         dag.getMachineFunction().getFunction().getFnAttribute("amdgpu-ieee").getValueAsString() != "false" &&
         !dag.getSubtarget().checkFeatures("+gfx12-insts");
}

/// min(max(x, K), 0) becomes v_med3, which takes -0 and +0 for equal and so can give the wrong one.
bool losesNegativeZero(const SDNode *node, SDValue replacement, const SelectionDAG &dag) {
  if (targetName(replacement.getNode(), dag) != "FMED3" || node->getFlags().hasNoSignedZeros()) return false;
  const auto *bound = dyn_cast<ConstantFPSDNode>(replacement.getOperand(2));
  return bound && bound->isZero();
}

/// Two multiply-adds of halves become v_dot2c_f32_f16, which on CDNA2 always takes a denormal half for 0.
bool flushesHalves(const SDNode *node, SDValue replacement, const SelectionDAG &dag) {
  return targetName(replacement.getNode(), dag) == "FDOT2" && !node->getFlags().hasApproximateFuncs() &&
         dag.getDenormalMode(MVT::f32) != DenormalMode::getPreserveSign() &&
         dag.getSubtarget().checkFeatures("+gfx90a-insts,-gfx940-insts");
}

} // namespace

bool mustNotCombine(SDNode *node, SelectionDAG &dag) {
  switch (node->getOpcode()) {
  case ISD::ADD: return sumsProductsOfByteVectors(node);
  case ISD::UADDO_CARRY:
  case ISD::USUBO_CARRY: return mergesAnotherCarry(node);
  case ISD::FNEG: return negatesMedianOfNan(node, dag);
  case ISD::AssertZext:
  case ISD::AssertSext: return assertsBitsThatAreCutOff(node, dag);
  default: return false;
  }
}

bool isWrongCombine(SDNode *node, SDValue replacement, SelectionDAG &dag) {
  switch (node->getOpcode()) {
  case ISD::SELECT: return takesNanForConstant(node, replacement, dag) || countsZerosOfExtension(replacement, dag);
  case ISD::FMINIMUMNUM:
  case ISD::FMAXIMUMNUM:
    return (!node->getFlags().hasNoNaNs() && skipsQuieting(replacement, dag)) ||
           losesNegativeZero(node, replacement, dag);
  case ISD::FMINIMUM:
  case ISD::FMINNUM_IEEE: return losesNegativeZero(node, replacement, dag);
  case ISD::FMA: return flushesHalves(node, replacement, dag);
  case ISD::ADD:
  case ISD::AND:
  case ISD::OR:
  case ISD::FSHR: return tracksBytesWrongly(node, replacement, dag);
  default: return targetName(node, dag) == "BFE_U32" && dropsMaskOfField(node, replacement, dag);
  }
}

} // namespace regwave::repairs
