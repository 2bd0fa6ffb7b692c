// When LLVM's short cuts for a division of small numbers go wrong. It has them both in IR and in SelectionDAG.
//
// 1. Operands of up to 24 bits are divided in float, as trunc(n * rcp(d)), which is then raised by one if it falls
//    short. The product is off by up to 3 parts in 2^24, so from n = 2^24 / 3 it can also be one too many:
//
//        16777214 / 3 = 5592405
//
// 2. A signed quotient is cut to the bits of its operands, though the least number divided by -1 needs one more:
//
//        int(int8_t(-128)) / int(int8_t(-1)) = -128
#pragma once

#include "llvm/Support/KnownBits.h"

#include <algorithm>

namespace regwave::repairs {

/// What is known of an operand.
struct DivisionOperand {
  llvm::KnownBits known;
  unsigned signBits;

  unsigned signedBits() const { return known.getBitWidth() - signBits + 1; }
};

struct NarrowDivision {
  static constexpr unsigned FloatBits = 24;
  static constexpr uint64_t LeastInexactNumerator = (uint64_t{1} << FloatBits) / 3;

  /// That both operands fit in.
  unsigned bits() const {
    return isSigned ? std::max(numerator.signedBits(), denominator.signedBits())
                    : std::max(numerator.known.countMaxActiveBits(), denominator.known.countMaxActiveBits());
  }

  bool mayOvershoot() const {
    if (bits() > FloatBits) return false;
    return isSigned ? numerator.signedBits() == FloatBits : numerator.known.getMaxValue().uge(LeastInexactNumerator);
  }

  bool quotientMayNeedAnotherBit() const {
    const unsigned width = numerator.known.getBitWidth();
    if (!isSigned || bits() == width || numerator.signedBits() < bits()) return false;
    const llvm::APInt least = llvm::APInt::getSignedMinValue(bits()).sext(width);
    return !least.intersects(numerator.known.Zero) && numerator.known.One.isSubsetOf(least) &&
           denominator.known.Zero.isZero();
  }

  bool isSigned;
  DivisionOperand numerator, denominator;
};

} // namespace regwave::repairs
