// Selection patterns that match more than they should. A pattern cannot be removed, so the nodes that it would get
// wrong are given another shape, just before selection.
#include "pipeline/repairs/selection/dag.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

/// A 24-bit product in a 64-bit sum becomes v_mad_u64_u32. That reads all 32 bits of its factors, whose masks LLVM has
/// dropped because the 24-bit multiply needs none.
SDValue maskFactors(SDValue product, SelectionDAG &dag) {
  constexpr unsigned FactorBits = 24;
  if (product.getValueType() != MVT::i64) return {};
  const bool isIntrinsic =
      product.getOpcode() == ISD::INTRINSIC_WO_CHAIN && product.getConstantOperandVal(0) == Intrinsic::amdgcn_mul_u24;
  if (!isIntrinsic && targetName(product.getNode(), dag) != "MUL_U24") return {};
  if (none_of(product->users(), [](const SDNode *user) { return user->isAnyAdd(); })) return {};

  const SDLoc place(product);
  SmallVector<SDValue, 3> operands(product->ops());
  for (SDValue &factor : MutableArrayRef(operands).take_back(2))
    if (dag.computeKnownBits(factor).countMaxActiveBits() > FactorBits)
      factor = dag.getZeroExtendInReg(factor, place, EVT::getIntegerVT(*dag.getContext(), FactorBits));
  return equal(operands, product->op_values()) ? SDValue()
                                               : dag.getNode(product.getOpcode(), place, MVT::i64, operands);
}

/// 0 - x becomes the negation modifier of the instruction that uses it. But 0 - 0 is +0.
SDValue keepSubtractionFromZero(SDValue difference, SelectionDAG &dag) {
  if (difference.getOpcode() != ISD::FSUB || !isNullFPConstant(difference.getOperand(0))) return {};
  const auto onlyMoves = [](const SDNode *user) {
    return isa<MemSDNode>(user) ||
           is_contained({ISD::CopyToReg, ISD::BITCAST, ISD::BUILD_VECTOR, ISD::SELECT, ISD::SETCC}, user->getOpcode());
  };
  if (difference->getFlags().hasNoSignedZeros() || all_of(difference->users(), onlyMoves)) return {};
  const SDLoc place(difference);
  const EVT type = difference.getValueType();
  return dag.getNode(ISD::FADD, place, type, dag.getNode(ISD::FNEG, place, type, difference.getOperand(1)),
                     difference.getOperand(0), difference->getFlags());
}

/// A select takes a mask of the sign bit for a modifier, also from a pair of words. It then extracts the unmasked
/// element with a node that is never selected, which crashes LLVM.
SDValue extractBeforeMaskingSign(SDValue element, SelectionDAG &dag) {
  if (element.getOpcode() != ISD::EXTRACT_VECTOR_ELT || element.getValueType() != MVT::i32) return {};
  const SDValue masked = element.getOperand(0);
  if (!ISD::isBitwiseLogicOp(masked.getOpcode())) return {};
  const ConstantSDNode *mask = isConstOrConstSplat(masked.getOperand(1));
  if (!mask || !(masked.getOpcode() == ISD::AND ? ~mask->getAPIntValue() : mask->getAPIntValue()).isSignMask())
    return {};
  if (none_of(element->users(), [](const SDNode *user) { return user->getOpcode() == ISD::SELECT; })) return {};
  const SDLoc place(element);
  const SDValue word =
      dag.getNode(ISD::EXTRACT_VECTOR_ELT, place, MVT::i32, masked.getOperand(0), element.getOperand(1));
  return dag.getNode(masked.getOpcode(), place, MVT::i32, word,
                     dag.getConstant(*mask->getConstantIntValue(), place, MVT::i32));
}

/// On CDNA a half is widened for free if its instruction clears the rest of the register. But v_min3, v_max3 and v_med3
/// keep it, and so does a multiply-add that takes over a clamp. LLVM later drops a mask that is not needed.
SDValue maskWidenedHalf(SDValue widened, SelectionDAG &dag) {
  if (widened.getOpcode() != ISD::ZERO_EXTEND || widened.getValueType() != MVT::i32) return {};
  const SDValue bits = widened.getOperand(0);
  if (bits.getOpcode() != ISD::BITCAST || bits.getOperand(0).getValueType() != MVT::f16) return {};
  const SDNode *half = bits.getOperand(0).getNode();
  const bool mayKeepRest = is_contained({"FMIN3", "FMAX3", "FMED3", "CLAMP"}, targetName(half, dag)) ||
                           is_contained({ISD::FMINNUM, ISD::FMAXNUM}, half->getOpcode());
  if (!mayKeepRest || !dag.getSubtarget().checkFeatures("+gfx90a-insts")) return {};
  const SDLoc place(widened);
  return dag.getZeroExtendInReg(dag.getNode(ISD::ANY_EXTEND, place, MVT::i32, bits), place, MVT::i16);
}

} // namespace

void avoidWrongPatterns(SelectionDAG &dag) {
  bool changed = false;
  // Replacing a node can merge and delete its users, but not the node itself, from which the walk goes on.
  for (SDNode &node : dag.allnodes()) {
    if (node.use_empty()) continue;
    const SDValue value(&node, 0);
    SDValue replacement;
    for (const auto reshape : {maskFactors, keepSubtractionFromZero, extractBeforeMaskingSign, maskWidenedHalf})
      if (!replacement) replacement = reshape(value, dag);
    if (!replacement) continue;
    dag.ReplaceAllUsesOfValueWith(value, replacement);
    changed = true;
  }
  if (changed) dag.RemoveDeadNodes();
}

} // namespace regwave::repairs
