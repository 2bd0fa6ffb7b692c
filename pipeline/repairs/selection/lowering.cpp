// Operations that AMDGPU lowers wrongly to the nodes of its instructions.
#include "pipeline/repairs/selection/dag.h"
#include "pipeline/repairs/selection/narrow_division.h"

using namespace llvm;

namespace regwave::repairs {
namespace {

bool needsBitsOfQuotientAbove(const SDNode *division, unsigned bits) {
  return any_of(division->uses(), [&](const SDUse &use) {
    const SDNode *user = use.getUser();
    return use.getResNo() == 0 && (user->getOpcode() != ISD::TRUNCATE || user->getValueSizeInBits(0) > bits);
  });
}

/// These are the divisions of -O0, and those whose operands only SelectionDAG knows to be small.
bool takesWrongShortCut(SDValue division, const SelectionDAG &dag) {
  const auto describe = [&](unsigned index) {
    const SDValue operand = division.getOperand(index);
    return DivisionOperand{dag.computeKnownBits(operand), dag.ComputeNumSignBits(operand)};
  };
  const NarrowDivision narrow{division.getOpcode() == ISD::SDIVREM, describe(0), describe(1)};
  const bool isCutShort =
      narrow.quotientMayNeedAnotherBit() && needsBitsOfQuotientAbove(division.getNode(), narrow.bits());
  if (division.getValueType() == MVT::i64) return isCutShort && narrow.bits() == 32;

  // Here LLVM counts sign bits even for an unsigned division, and so takes 0xffffffff for a small number.
  if (std::max(narrow.numerator.signedBits(), narrow.denominator.signedBits()) > NarrowDivision::FloatBits)
    return false;
  return narrow.bits() > NarrowDivision::FloatBits || narrow.mayOvershoot() || isCutShort;
}

/// LLVM's general expansion is right, and it takes that if it knows nothing of the denominator.
SDValue divideInFull(SDValue division, SelectionDAG &dag, Lowering stockLowering) {
  const SDLoc place(division);
  const SDValue denominator = division.getOperand(1);
  const SDValue hidden = dag.getNode(ISD::ARITH_FENCE, place, denominator.getValueType(), denominator);
  const HandleSDNode result(
      stockLowering(dag.getNode(division.getOpcode(), place, division->getVTList(), division.getOperand(0), hidden)));
  dag.ReplaceAllUsesWith(hidden, denominator);
  return result.getValue();
}

/// For the signs of two halves from two floats, LLVM takes the low half of each float.
SDValue copySignsFromHighHalves(SDValue operation, SelectionDAG &dag) {
  const SDLoc place(operation);
  SmallVector<SDValue, 2> signs;
  dag.ExtractVectorElements(dag.getBitcast(MVT::v2i32, operation.getOperand(1)), signs);
  for (SDValue &sign : signs) {
    const SDValue high = dag.getNode(ISD::SRL, place, MVT::i32, sign, dag.getShiftAmountConstant(16, MVT::i32, place));
    sign = dag.getNode(ISD::TRUNCATE, place, MVT::i16, high);
  }
  const EVT type = operation.getValueType();
  return dag.getNode(ISD::FCOPYSIGN, place, type, operation.getOperand(0),
                     dag.getBitcast(type, dag.getBuildVector(MVT::v2i16, place, signs)));
}

} // namespace

SDValue lowerCorrectly(SDValue operation, SelectionDAG &dag, Lowering stockLowering) {
  switch (operation.getOpcode()) {
  case ISD::UDIVREM:
  case ISD::SDIVREM:
    if (takesWrongShortCut(operation, dag)) return divideInFull(operation, dag, stockLowering);
    break;
  case ISD::FCOPYSIGN:
    if (operation.getScalarValueSizeInBits() == 16 && operation.getOperand(1).getValueType() == MVT::v2f32)
      return copySignsFromHighHalves(operation, dag);
    break;
  default: break;
  }
  return stockLowering(operation);
}

} // namespace regwave::repairs
