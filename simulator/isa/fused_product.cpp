// Summation::Fused for 16-bit factors of ordinary size, in single precision and 32-bit integers. It gives the same
// bits as addFused() in matrix_product.cpp, which works in doubles and takes any value.
#include "simulator/isa/matrix_product.h"
#include "simulator/isa/strips.h"

namespace regwave::sim {
namespace {

constexpr unsigned MaxFactors = 1024, MaxDepth = 32, MaxResultRows = 32;
/// Within these exponents, no product or scaled sum leaves the normal floats.
constexpr int FactorRange = 40, AddendRange = 90;

template <unsigned StripLanes> struct InStrips {
  using Floats = Vector<f32, StripLanes>;
  using Integers = Vector<i32, StripLanes>;

  [[gnu::always_inline]] static Integers larger(Integers a, Integers b) { return __builtin_elementwise_max(a, b); }
  [[gnu::always_inline]] static Integers smaller(Integers a, Integers b) { return __builtin_elementwise_min(a, b); }

  /// Only a zero is ever multiplied by one that is out of range.
  [[gnu::always_inline]] static Floats powersOfTwo(Integers exponents) {
    return std::bit_cast<Floats>(smaller(larger(exponents + 127, Integers{}), Integers{} + 254) << 23);
  }

  /// Sets lanes of `unusual` for values that are past `range`.
  [[gnu::always_inline]] static Integers exponentsOf(Floats values, int least, int range, Integers &unusual) {
    const Integers exponents = (std::bit_cast<Integers>(values) >> 23 & 0xff) - 127, isZero = values == 0;
    unusual |= ~isZero & (__builtin_elementwise_abs(exponents) > range);
    return isZero ? -126 : larger(exponents, Integers{} + least);
  }

  /// By k, then by line.
  struct Factors {
    alignas(Floats) std::array<f32, MaxFactors> values;
    alignas(Floats) std::array<i32, MaxFactors> exponents;

    [[gnu::always_inline]] Factors(const Wave &wave, const MatrixOperand &operand, unsigned lines, Integers &unusual) {
      const bool isHalf = operand.format->minExponent == -14;
      unsigned next = 0;
      for (const auto [lane, bit] : operand.places)
        for (unsigned line = 0; line < lines; line += StripLanes, next += StripLanes) {
          const auto words =
              readUnaligned<Vector<u32, StripLanes>>(&wave.rows[operand.registers.index + bit / 32][lane + line]) >>
              bit % 32;
          const Floats strip =
              isHalf ? __builtin_convertvector(std::bit_cast<Vector<f16, StripLanes>>(
                                                   __builtin_convertvector(words, Vector<u16, StripLanes>)),
                                               Floats)
                     : std::bit_cast<Floats>(words << 16);
          writeUnaligned(&values[next], strip);
          writeUnaligned(&exponents[next], exponentsOf(strip, operand.format->minExponent, FactorRange, unusual));
        }
    }
  };

  /// `products` counts units of 2^(productsTop - 24).
  [[gnu::always_inline]] static Floats added(Integers products, Integers productsTop, Floats addend,
                                             Integers &unusual) {
    const Integers top = larger(productsTop, exponentsOf(addend, -126, AddendRange, unusual)), gap = top - productsTop;
    const Integers most = Integers{} + 31;
    const Integers whole =
        (products >> smaller(gap, most)) +
        __builtin_convertvector(__builtin_elementwise_floor(addend * powersOfTwo(24 - top)), Integers);
    // The products keep seven more bits. Each of the two parts fits a float, so their sum is rounded once.
    const Integers fraction = (gap < 7 ? products << (7 - gap & 7) : products >> (smaller(gap - 7, most) & 31)) & 127;
    const Floats high = __builtin_convertvector(whole & ~0xff, Floats);
    const Floats low = __builtin_convertvector((whole & 0xff) << 7 | fraction, Floats);
    return (high + low * 0x1p-7f) * powersOfTwo(top - 24);
  }

  template <unsigned GroupSize> static bool multiply(const MatrixProduct &product, Wave &wave) {
    const unsigned size = product.size, lines = size * product.blocks, depth = product.a.places.size();
    Integers unusual{};
    const Factors a(wave, product.a, lines, unusual), b(wave, product.b, lines, unusual);
    if (!isAllZero(unusual)) return false;

    const Operand &c = product.c.registers;
    const Floats constant = Floats{} + (c.isConstant() ? fromBits<f32>(c.bits(ValueType::Float)) : 0);
    std::array<Row, MaxResultRows> results;
    for (unsigned line = 0; line < lines; ++line) {
      std::array<unsigned, MaxDepth> inB;
      for (unsigned k = 0; k < depth; ++k) inB[k] = product.depthInB(wave, line, k) * lines + (line & -size);
      const auto [lane, bit] = product.c.places[line];
      for (unsigned first = 0; first < size; first += StripLanes) {
        Floats sums = c.isConstant() ? constant : readUnaligned<Floats>(&wave.rows[c.index + bit / 32][lane + first]);
        for (unsigned group = 0; group < depth; group += GroupSize) {
          Integers top = Integers{} - 252, products{};
          for (unsigned k = group; k < group + GroupSize; ++k)
            top = larger(top, a.exponents[k * lines + line] + readUnaligned<Integers>(&b.exponents[inB[k] + first]));
          const Floats unit = powersOfTwo(24 - top);
          for (unsigned k = group; k < group + GroupSize; ++k)
            products += __builtin_convertvector(
                a.values[k * lines + line] * readUnaligned<Floats>(&b.values[inB[k] + first]) * unit, Integers);
          sums = added(products, top, sums, unusual);
        }
        writeUnaligned(&results[bit / 32][lane + first], sums);
      }
    }
    if (!isAllZero(unusual)) return false;
    std::copy_n(results.begin(), lines * size / MaxLanes, &wave.rows[product.destination]);
    return true;
  }
};

template <unsigned GroupSize> QuickProduct inGroupsOf() {
  return forHost<&InStrips<NarrowStrip>::multiply<GroupSize>, &InStrips<WideStrip>::multiply<GroupSize>>();
}

} // namespace

QuickProduct quickProductFor(const MatrixProduct &product) {
  if (product.summation != Summation::Fused || product.a.format->bits != 16 || product.size < WideStrip ||
      product.a.sourceLane || product.b.sourceLane || product.c.registers.kind == Operand::Kind::Scalar)
    return nullptr;
  return product.groupSize == 8 ? inGroupsOf<8>() : inGroupsOf<4>();
}

} // namespace regwave::sim
