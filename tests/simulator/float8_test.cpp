// The narrow formats against APFloat.
#include "simulator/isa/floats.h"

#include "llvm/ADT/APFloat.h"

#include <gtest/gtest.h>
#include <random>

namespace regwave::sim {
namespace {

using llvm::APFloat;

APFloat converted(APFloat value, const llvm::fltSemantics &format) {
  bool inexact = false;
  value.convert(format, APFloat::rmNearestTiesToEven, &inexact);
  return value;
}

template <class Small> void checkFloat8(const llvm::fltSemantics &format) {
  for (unsigned bits = 0; bits < 256; ++bits) {
    const f32 expected = converted(APFloat(format, llvm::APInt(8, bits)), APFloat::IEEEsingle()).convertToFloat();
    EXPECT_TRUE(isNan(expected) ? isNan(Small::decode(bits)) : Small::decode(bits) == expected) << bits;
  }
  // Every exponent, with the ties and their neighbours.
  for (u32 top = 0; top < 1 << 14; ++top)
    for (u32 offset : {0u, 1u, ~0u}) {
      const f32 value = fromBits<f32>((top << 18) + offset);
      if (isNan(value)) {
        ASSERT_TRUE(isNan(Small::decode(Small::encode(value, false))));
        continue;
      }
      ASSERT_EQ(Small::encode(value, false), converted(APFloat(value), format).bitcastToAPInt().getZExtValue())
          << value;
    }
}

TEST(NarrowFloats, Fp8) { checkFloat8<Fp8>(APFloat::Float8E4M3FNUZ()); }
TEST(NarrowFloats, Bf8) { checkFloat8<Bf8>(APFloat::Float8E5M2FNUZ()); }
TEST(NarrowFloats, OcpFp8) { checkFloat8<OcpFp8>(APFloat::Float8E4M3FN()); }
TEST(NarrowFloats, OcpBf8) { checkFloat8<OcpBf8>(APFloat::Float8E5M2()); }

TEST(NarrowFloats, HalfIsRoundedOnceFromDouble) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    // Next to a tie between two halves, by less than a float can tell.
    const f64 value = std::ldexp(static_cast<f64>(random() % 4096) + (static_cast<f64>(random() % 3) - 1) * 0x1p-30,
                                 static_cast<int>(random() % 34) - 27);
    ASSERT_EQ(toBits(toHalf(value)), converted(APFloat(value), APFloat::IEEEhalf()).bitcastToAPInt().getZExtValue());
  }
}

} // namespace
} // namespace regwave::sim
