// To form v_perm_b32 and v_dot4, LLVM follows each byte of a value back to its source. It loses its way in many places:
// at sign bytes, at shifts past the end of a value, at factors wider than a byte, and at operations that are no sums.
//
//   (x >> 8 & 0xff000000) | (y & 0xffffff)    // with a signed x, the top byte comes from beyond x
//
// A second tracker would have faults of its own. So both expressions are computed for some values of their inputs, and
// the combine stands only if they agree. A wrong byte shows in nearly every sample, and a wrong sign in every other.
#include "pipeline/repairs/selection/dag.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/KnownBits.h"

#include <random>

using namespace llvm;

namespace regwave::repairs {
namespace {

constexpr unsigned Samples = 32;
/// LLVM looks no deeper than this: four sums, a product, and two searches of six steps.
constexpr unsigned Depth = 18;

bool isDot4(SDValue value) {
  constexpr unsigned Clamp = 4;
  return value.getOpcode() == ISD::INTRINSIC_WO_CHAIN &&
         is_contained({Intrinsic::amdgcn_sdot4, Intrinsic::amdgcn_udot4}, value.getConstantOperandVal(0)) &&
         isNullConstant(value.getOperand(Clamp));
}

KnownBits extend(const KnownBits &value, unsigned width, bool isSigned) {
  return isSigned ? value.sextOrTrunc(width) : value.zextOrTrunc(width);
}

KnownBits permute(const KnownBits &sources, uint64_t selectors) {
  KnownBits result(32);
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const unsigned selector = selectors >> shift & 0xff;
    result.insertBits(selector < 8    ? sources.extractBits(8, selector * 8)
                      : selector < 12 ? sources.extractBits(1, (selector - 8) * 16 + 15).sext(8)
                                      : KnownBits::makeConstant(APInt(8, selector == 12 ? 0 : 0xff)),
                      shift);
  }
  return result;
}

KnownBits dot4(const KnownBits &left, const KnownBits &right, KnownBits sum, bool isSigned) {
  for (unsigned shift = 0; shift < 32; shift += 8)
    sum = KnownBits::add(sum, KnownBits::mul(extend(left.extractBits(8, shift), 32, isSigned),
                                             extend(right.extractBits(8, shift), 32, isSigned)));
  return sum;
}

/// Computes values as strings of bits, of which those that the DAG leaves undefined are unknown.
class Sampler {
public:
  Sampler(ArrayRef<SDValue> roots, const SelectionDAG &dag) : dag(dag) {
    SmallVector<SDValue> level(roots);
    for (unsigned depth = 0; depth < Depth; ++depth)
      for (SDValue value : std::exchange(level, {}))
        if (hasMeaning(value) && computed.insert(value).second) append_range(level, value->op_values());
  }

  void drawInputs() { values.clear(); }

  KnownBits operator()(SDValue value) {
    if (const auto found = values.find(value); found != values.end()) return found->second;
    const KnownBits bits = computed.contains(value) ? compute(value) : draw(value);
    values[value] = bits;
    return bits;
  }

private:
  bool hasMeaning(SDValue value) const {
    const auto isConstant = [&](unsigned index) { return isa<ConstantSDNode>(value.getOperand(index)); };
    switch (value.getOpcode()) {
    case ISD::AND:
    case ISD::OR:
    case ISD::BITCAST:
    case ISD::BUILD_VECTOR: return true;
    case ISD::EXTRACT_VECTOR_ELT:
      return isConstant(1) &&
             value.getConstantOperandVal(1) < value.getOperand(0).getValueType().getVectorNumElements();
    default: break;
    }
    if (!value.getValueType().isScalarInteger()) return false;
    switch (value.getOpcode()) {
    case ISD::ADD:
    case ISD::MUL:
    case ISD::BSWAP:
    case ISD::TRUNCATE:
    case ISD::ANY_EXTEND:
    case ISD::ZERO_EXTEND:
    case ISD::SIGN_EXTEND:
    case ISD::SIGN_EXTEND_INREG:
    case ISD::AssertZext:
    case ISD::AssertSext: return true;
    case ISD::SHL:
    case ISD::SRL:
    case ISD::SRA: return isConstant(1);
    case ISD::FSHR: return isConstant(2);
    default: break;
    }
    const StringRef name = targetName(value.getNode(), dag);
    if (name == "MUL_U24" || name == "MUL_I24") return value.getValueType() == MVT::i32;
    return name == "PERM" ? isConstant(2) : isDot4(value);
  }

  KnownBits compute(SDValue value) {
    const unsigned width = value.getValueSizeInBits(), opcode = value.getOpcode();
    const auto operand = [&](unsigned index) { return (*this)(value.getOperand(index)); };
    switch (opcode) {
    case ISD::AND: return operand(0) & operand(1);
    case ISD::OR: return operand(0) | operand(1);
    case ISD::ADD: return KnownBits::add(operand(0), operand(1));
    case ISD::MUL: return KnownBits::mul(operand(0), operand(1));
    case ISD::SHL: return KnownBits::shl(operand(0), operand(1));
    case ISD::SRL: return KnownBits::lshr(operand(0), operand(1));
    case ISD::SRA: return KnownBits::ashr(operand(0), operand(1));
    case ISD::FSHR: return operand(0).concat(operand(1)).extractBits(width, value.getConstantOperandVal(2) % width);
    case ISD::BSWAP: return operand(0).byteSwap();
    case ISD::BITCAST:
    case ISD::TRUNCATE:
    case ISD::ANY_EXTEND: return operand(0).anyextOrTrunc(width);
    case ISD::ZERO_EXTEND:
    case ISD::SIGN_EXTEND: return extend(operand(0), width, opcode == ISD::SIGN_EXTEND);
    case ISD::SIGN_EXTEND_INREG:
    case ISD::AssertZext:
    case ISD::AssertSext: {
      const unsigned narrow = cast<VTSDNode>(value.getOperand(1))->getVT().getSizeInBits();
      return extend(operand(0).anyextOrTrunc(narrow), width, opcode != ISD::AssertZext);
    }
    case ISD::EXTRACT_VECTOR_ELT: {
      const unsigned element = value.getOperand(0).getScalarValueSizeInBits();
      return operand(0).extractBits(element, element * value.getConstantOperandVal(1)).anyextOrTrunc(width);
    }
    case ISD::BUILD_VECTOR: {
      const unsigned element = value.getScalarValueSizeInBits();
      KnownBits vector(width);
      for (unsigned index = 0; index < value.getNumOperands(); ++index)
        vector.insertBits(operand(index).anyextOrTrunc(element), index * element);
      return vector;
    }
    case ISD::INTRINSIC_WO_CHAIN:
      return dot4(operand(1), operand(2), operand(3), value.getConstantOperandVal(0) == Intrinsic::amdgcn_sdot4);
    default: break;
    }
    const StringRef name = targetName(value.getNode(), dag);
    if (name == "PERM") return permute(operand(0).concat(operand(1)), value.getConstantOperandVal(2));
    const auto factor = [&](unsigned index) { return extend(operand(index).trunc(24), width, name == "MUL_I24"); };
    return KnownBits::mul(factor(0), factor(1));
  }

  /// A random value that agrees with what the DAG knows of the input, on which the combine may rely.
  KnownBits draw(SDValue input) {
    const unsigned width = input.getValueSizeInBits(), element = input.getScalarValueSizeInBits();
    if (input.isUndef()) return KnownBits(width);
    auto [entry, isNew] = inputs.try_emplace(input);
    auto &[known, significant] = entry->second;
    if (isNew) entry->second = {dag.computeKnownBits(input), dag.ComputeMaxSignificantBits(input)};
    APInt bits(width, 0);
    for (unsigned shift = 0; shift < width; shift += element) {
      SmallVector<uint64_t, 2> words(divideCeil(element, 64));
      std::ranges::generate(words, std::ref(random));
      bits.insertBits((APInt(element, words).trunc(significant).sext(element) & ~known.Zero) | known.One, shift);
    }
    return KnownBits::makeConstant(bits);
  }

  const SelectionDAG &dag;
  DenseSet<SDValue> computed;
  DenseMap<SDValue, std::pair<KnownBits, unsigned>> inputs; ///< With the number of bits below the copies of the sign.
  DenseMap<SDValue, KnownBits> values;
  std::mt19937_64 random;
};

bool comesOfTracking(const SDNode *node, SDValue replacement, const SelectionDAG &dag) {
  if (node->getOpcode() == ISD::AND) return targetName(replacement.getNode(), dag) == "PERM";
  if (node->getOpcode() != ISD::ADD) return node->getValueType(0) == MVT::i32 || node->getValueType(0) == MVT::v2i32;
  const bool isResized = ISD::isExtOpcode(replacement.getOpcode()) || replacement.getOpcode() == ISD::TRUNCATE;
  return isDot4(isResized ? replacement.getOperand(0) : replacement);
}

} // namespace

bool tracksBytesWrongly(SDNode *node, SDValue replacement, SelectionDAG &dag) {
  if (!comesOfTracking(node, replacement, dag)) return false;
  const SDValue original(node, 0);
  Sampler sampler({original, replacement}, dag);
  for (unsigned sample = 0; sample < Samples; ++sample) {
    sampler.drawInputs();
    const KnownBits before = sampler(original), after = sampler(replacement);
    if (!before.Zero.isSubsetOf(after.Zero) || !before.One.isSubsetOf(after.One)) return true;
  }
  return false;
}

} // namespace regwave::repairs
