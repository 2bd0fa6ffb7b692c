// The narrow formats against APFloat.
#include "simulator/isa/small_floats.h"

#include "tests/simulator/fixture.h"
#include "tests/simulator/reference_floats.h"
#include "tests/simulator/rules.h"

#include <random>

namespace regwave::testing {
namespace {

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
        ASSERT_TRUE(isNan(Small::decode(Small::encode(value))));
        continue;
      }
      ASSERT_EQ(Small::encode(value), converted(APFloat(value), format).bitcastToAPInt().getZExtValue()) << value;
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

/// The result is at v0, the inputs at v32 and v64, the random bits in v96 and the scale in v97. Wherever op_sel has a
/// choice, it picks the third byte or the second half.
struct ScaledConversion {
  ScaledConversion(std::string mnemonic, const std::vector<std::string> &parts)
      : mnemonic(std::move(mnemonic)), stochastic(!parts[0].empty()), to(formatNamed(parts[2])),
        from(formatNamed(parts[3])), count(parts[1].empty()    ? 1
                                           : parts[1] == "pk_" ? 2
                                                               : 32),
        inputs(fromBits == 32 && count > 1 && !stochastic ? 2 : 1) {}

  static unsigned firstBitOf(unsigned bits) { return bits < 32 ? 16 : 0; }

  std::string assembly() const {
    auto range = [](unsigned first, unsigned bits) {
      return "v[" + std::to_string(first) + ":" + std::to_string(first + (bits - 1) / 32) + "], ";
    };
    std::string text = mnemonic + " " + range(0, count * toBits);
    for (unsigned i = 1; i <= inputs; ++i) text += range(32 * i, count * fromBits / inputs);
    text += stochastic ? "v96, v97" : "v97";
    if (count == 32) return text;
    const bool hasFourBits = inputs + stochastic == 2 || count * toBits == 8;
    return text + " op_sel:[" +
           (count * fromBits == 8    ? "0,1,"
            : count * fromBits == 16 ? "1,0,"
                                     : "0,0,") +
           (hasFourBits ? "0," : "") + (count * toBits < 32 ? "1]" : "0]");
  }

  /// Empty if any NaN will do.
  std::optional<u64> expected(u64 bits, int scale, bool saturates, u32 random) const {
    const APFloat value = scalbn(converted(floatOf(from, bits), APFloat::IEEEdouble()),
                                 toBits > fromBits ? scale : -scale, APFloat::rmNearestTiesToEven);
    if (value.isNaN()) return std::nullopt;
    return toBits == 32 ? bitsOf(converted(value, to))
                        : narrowed(value, to, saturates, stochastic ? std::optional(random) : std::nullopt);
  }

  void check(Bench &bench, bool saturates) const {
    std::mt19937 random(fromBits + toBits);
    for (unsigned lane = 0; lane < MaxLanes; ++lane) {
      for (unsigned row = 0; row < 97; ++row) bench.v(row)[lane] = random();
      // In most lanes the inputs and the scale are moderate, so that the results are in range.
      for (unsigned row = 32; row < 96 && lane >= 16 && fromBits >= 16; ++row)
        bench.v(row)[lane] =
            (bench.v(row)[lane] & (&from == &APFloat::IEEEhalf() ? 0x8fff8fff : 0x81ff81ff)) | 0x40004000;
      bench.v(97)[lane] = lane < 8 ? lane * 0x12000000 : (124 + random() % 12) << 23 | random() % 4 << 21;
    }
    const Row before = bench.v(0);
    bench.runNextCase();
    for (unsigned lane = 0; lane < MaxLanes; ++lane) {
      auto element = [&](unsigned row, unsigned bit, unsigned bits) {
        return bitField(bench.pairAt(row + bit / 32, lane), bit % 32, bits);
      };
      const u32 kept = count * toBits >= 32 ? 0 : ~(lowBits<u32>(count * toBits) << 16);
      ASSERT_EQ(bench.v(0)[lane] & kept, before[lane] & kept) << mnemonic;
      for (u32 i = 0, seed = bench.v(96)[lane]; i < count; ++i, seed = seed << 1 ^ (seed >> 31 ? 197 : 0)) {
        const u64 input =
            element(32 + 32 * (i % inputs), firstBitOf(count * fromBits) + i / inputs * fromBits, fromBits);
        const u64 result = element(0, firstBitOf(count * toBits) + i * toBits, toBits);
        const std::optional want = expected(input, static_cast<int>(bench.v(97)[lane] >> 23) - 127, saturates, seed);
        ASSERT_TRUE(want ? result == want : toBits < 8 || floatOf(to, result).isNaN())
            << mnemonic << std::hex << " of " << input << " gives " << result << ", not " << want.value_or(0);
      }
    }
  }

  std::string mnemonic;
  bool stochastic;
  const llvm::fltSemantics &to, &from;
  unsigned toBits = APFloat::getSizeInBits(to), fromBits = APFloat::getSizeInBits(from), count, inputs;
};

TEST(NarrowFloats, ScaledConversionsFollowThePseudocode) {
  std::vector<ScaledConversion> all;
  std::string body;
  for (const std::string &mnemonic : implemented("gfx950"))
    if (const auto parts = match("v_cvt_scalef32_(sr_)?(pk_|pk32_|2xpk16_)?([a-z]+[0-9]+)_([a-z]+[0-9]+)", mnemonic);
        !parts.empty())
      body += all.emplace_back(mnemonic, parts).assembly() + "\ns_endpgm\n";
  Bench bench(body, {"gfx950"});
  for (bool saturates : {false, true}) {
    bench.rewind();
    if (saturates) bench.s(sgpr::Mode) |= Mode::Fp16Overflow;
    for (const ScaledConversion &each : all) each.check(bench, saturates);
  }
}

} // namespace
} // namespace regwave::testing
