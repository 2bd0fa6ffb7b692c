// MFMA and SMFMAC: D = C + A x B over the whole wave, whatever EXEC is. The layouts are those of the CDNA3 manual,
// section 7.1.4.
#include "simulator/fault.h"
#include "simulator/isa/instruction_set.h"
#include "simulator/isa/matrix_arithmetic.h"

namespace regwave::sim {
namespace {

/// Each block is a square `size` by `size` result.
struct Shape {
  unsigned size, depth, blocks, cycles;

  std::string name() const {
    return std::to_string(size) + "x" + std::to_string(size) + "x" + std::to_string(depth) +
           (blocks > 1 ? "_" + std::to_string(blocks) + "b" : "");
  }
  /// A line is a row of A or a column of B, in one block.
  unsigned lines() const { return size * blocks; }
  unsigned itemsPerLane() const { return lines() * depth / MaxLanes; }
};

constexpr unsigned MaxFactors = 1024, MaxResultRows = 32;

// An input format says how wide its items are, what they decode to, and how they are summed.

template <class T> struct FmaChain {
  using Bits = BitsOf<T>;
  using Item = T;
  using Result = T;
  static T decode(Bits bits) { return fromBits<T>(bits); }
  static T accumulate(const T *a, const T *b, unsigned depth, T sum) {
    for (unsigned k = 0; k < depth; ++k) sum = std::fma(a[k], b[k], sum);
    return sum;
  }
};

struct Int8 {
  using Bits = u8;
  using Item = i32;
  using Result = u32;
  static i32 decode(u8 bits) { return static_cast<i8>(bits); }
  static u32 accumulate(const i32 *a, const i32 *b, unsigned depth, u32 sum) {
    for (unsigned k = 0; k < depth; ++k) sum += a[k] * b[k];
    return sum;
  }
};

template <class StoredBits> struct Fused {
  using Bits = StoredBits;
  using Item = Factor;
  using Result = f32;
  static f32 accumulate(const Factor *a, const Factor *b, unsigned depth, f32 sum) {
    constexpr unsigned Group = 16 / sizeof(Bits);
    if (Group == 8 && depth == 4) return addFusedGroup<4, false>(a, b, sum);
    for (unsigned k = 0; k < depth; k += Group) sum = addFusedGroup<Group, sizeof(Bits) == 1>(a + k, b + k, sum);
    return sum;
  }
};

struct Half : Fused<u16> {
  static Factor decode(u16 bits) { return Factor::of(fromBits<f16>(bits), -14); }
};
struct Bfloat : Fused<u16> {
  static Factor decode(u16 bits) { return Factor::of(fromBfloat(bits), -126); }
};
struct ReducedFloat : Fused<u32> {
  static Factor decode(u32 bits) { return Factor::of(fromBits<f32>(bits & ~lowBits<u32>(13)), -126); }
};
template <class Small> struct Quarter : Fused<u8> {
  static Factor decode(u8 bits) { return Factor::of(Small::decode(bits), Small::MinExponent); }
};

/// An operand's items in each lane. A scalar or constant operand is the same in every lane and item.
struct Items {
  Operand operand;
  u64 flip = 0;

  template <class Bits> Bits at(const Wave &wave, unsigned lane, unsigned item) const {
    constexpr ValueType Type = sizeof(Bits) == 8 ? ValueType::Double : ValueType::Float;
    if (operand.kind != Operand::Kind::Vector)
      return (operand.isConstant() ? operand.bits(Type) : wave.pair(operand.index)) ^ flip;
    const Row *row = &wave.rows[operand.index + item * sizeof(Bits) / 4];
    if constexpr (sizeof(Bits) == 8) return (row[0][lane] | u64{row[1][lane]} << 32) ^ flip;
    return row[0][lane] >> (item * Width<Bits> % 32);
  }
};

struct Place {
  unsigned lane, item;
};

/// Each lane holds `height` consecutive rows of one column.
Place resultPlace(const Shape &shape, unsigned height, unsigned block, unsigned row, unsigned column) {
  const unsigned groupsAcrossLanes = MaxLanes / shape.size;
  // Only the four-block f64 shape spreads its rows over lanes before its blocks.
  const unsigned group = height == 1 ? row * shape.blocks + block : (block * shape.size + row) / height;
  return {column + shape.size * (group % groupsAcrossLanes), row % height + height * (group / groupsAcrossLanes)};
}

unsigned permuteB(unsigned pattern, unsigned lane) {
  if (pattern >= 4) return lane % 16 + 16 * (pattern - 4);
  if (pattern == 3) return (lane + 16) % MaxLanes;
  return pattern ? lane % 32 + 32 * (pattern - 1) : lane;
}

template <class A, class B> struct Multiply {
  using Item = typename A::Item;
  using Result = typename A::Result;
  using Factors = std::array<Item, MaxFactors>; ///< By line, then by depth.

  Shape shape;
  bool sparse;
  unsigned destination;
  Items a, b, c, indices;
  unsigned broadcastLanes = MaxLanes, broadcastBlock = 0, patternB = 0, indexSet = 0;

  Multiply(Syntax &syntax, Shape shape, bool sparse)
      : shape(shape), sparse(sparse), destination(syntax.row(0)), a{syntax.operand(1)}, b{syntax.operand(2)},
        c{syntax.operand(sparse ? 0 : 3)}, indices{syntax.operand(3)} {
    const unsigned cbsz = syntax.number("cbsz").value_or(0), abid = syntax.number("abid").value_or(0);
    if (sparse) {
      indexSet = cbsz % 4 ? 0 : abid % (32 / shape.itemsPerLane());
    } else if (sizeof(Result) == 8) {
      const u64 negated = syntax.bitList("neg");
      a.flip = negated << 63, b.flip = negated >> 1 << 63, c.flip = negated >> 2 << 63;
    } else {
      if (1u << cbsz > shape.blocks || abid >> cbsz) failUnsupported("a broadcast that the manual leaves undefined");
      broadcastLanes = MaxLanes >> cbsz, broadcastBlock = abid;
      patternB = syntax.number("blgp").value_or(0);
    }
  }

  Item *firstOfLane(Factors &factors, unsigned lane) const {
    return &factors[lane % shape.lines() * shape.depth + lane / shape.lines() * shape.itemsPerLane()];
  }

  template <class Format, class From>
  void readDense(const Wave &wave, const Items &items, Factors &factors, From from) const {
    const bool flushes = std::is_same_v<Item, f32> && wave.mode().flushesInputs(true);
    for (unsigned lane = 0; lane < MaxLanes; ++lane) {
      Item *out = firstOfLane(factors, lane);
      for (unsigned item = 0; item < shape.itemsPerLane(); ++item) {
        const auto bits = items.at<typename Format::Bits>(wave, from(lane), item);
        out[item] = Format::decode(flushes ? toBits(flushed(fromBits<f32>(bits))) : bits);
      }
    }
  }

  /// A sparse product is a dense one of half the depth, with B's factors picked by the indices of A's row.
  void pickB(const Wave &wave, unsigned row, const Item *column, Item *picked) const {
    const unsigned kept = shape.itemsPerLane() / 2;
    for (unsigned k = 0; k < shape.depth / 2; ++k) {
      const u32 positions = indices.at<u32>(wave, row + shape.size * (k / kept), 0) >> 2 * kept * indexSet;
      picked[k] = column[4 * (k / 2) + (positions >> 2 * (k % kept) & 3)];
    }
  }

  void operator()(Wave &wave) const {
    Factors rowsOfA, columnsOfB;
    Multiply denseA = *this;
    if (sparse) denseA.shape.depth /= 2;
    const unsigned depth = denseA.shape.depth;
    denseA.template readDense<A>(
        wave, a, rowsOfA, [&](unsigned lane) { return lane % broadcastLanes + broadcastLanes * broadcastBlock; });
    readDense<B>(wave, b, columnsOfB, [&](unsigned lane) { return permuteB(patternB, lane); });

    constexpr unsigned Words = sizeof(Result) / 4;
    std::array<Row, MaxResultRows> results;
    std::array<Item, 32> picked;
    for (unsigned line = 0; line < shape.lines(); ++line) {
      const unsigned block = line / shape.size, row = line % shape.size;
      for (unsigned column = 0; column < shape.size; ++column) {
        const Item *factors = &columnsOfB[(block * shape.size + column) * shape.depth];
        if (sparse) pickB(wave, row, factors, picked.data());
        const auto [lane, item] = resultPlace(shape, Words == 2 ? 1 : 4, block, row, column);
        const Result addend = fromBits<Result>(c.at<BitsOf<Result>>(wave, lane, item));
        const u64 sum = toBits(A::accumulate(&rowsOfA[line * depth], sparse ? picked.data() : factors, depth, addend));
        for (unsigned word = 0; word < Words; ++word) results[item * Words + word][lane] = sum >> 32 * word;
      }
    }
    std::copy_n(results.begin(), shape.lines() * shape.size * Words / MaxLanes, &wave.rows[destination]);
  }
};

template <class A, class B = A>
void defineShapes(InstructionSet &set, bool sparse, const std::string &input, std::initializer_list<Shape> shapes) {
  using Result = typename A::Result;
  const std::string output = std::is_integral_v<Result> ? "i32_" : sizeof(Result) == 8 ? "f64_" : "f32_";
  // No published model says how a sparse product rounds.
  const Accuracy accuracy = sparse && !std::is_integral_v<Result> ? Accuracy::Approximate : Accuracy::Exact;
  for (const Shape &shape : shapes) {
    std::string mnemonic = sparse ? "v_smfmac_" : "v_mfma_";
    mnemonic.append(output).append(shape.name()).append("_").append(input);
    set.define(mnemonic, {Unit::Matrix, static_cast<u16>(shape.cycles), accuracy},
               [shape, sparse](Syntax &syntax, Instruction &instruction) {
                 instruction.bindVectorised(Multiply<A, B>(syntax, shape, sparse));
               });
  }
}

template <class A, class B = A> void defineNarrow(InstructionSet &set, const std::string &input) {
  constexpr unsigned Depth = 16 / sizeof(typename A::Bits);
  defineShapes<A, B>(set, false, input, {{32, Depth, 1, 32}, {16, 2 * Depth, 1, 16}});
  defineShapes<A, B>(set, true, input, {{32, 2 * Depth, 1, 32}, {16, 4 * Depth, 1, 16}});
}

template <class A> void defineMultiBlock(InstructionSet &set, const std::string &input, unsigned depth) {
  defineShapes<A>(set, false, input, {{32, depth, 2, 64}, {16, depth, 4, 32}, {4, depth, 16, 8}});
}

} // namespace

void defineMatrix(InstructionSet &set) {
  if (set.gpu.architecture != Architecture::Cdna3) return;
  defineShapes<FmaChain<f64>>(set, false, "f64", {{16, 4, 1, 32}, {4, 4, 4, 16}});
  defineShapes<FmaChain<f32>>(set, false, "f32", {{32, 2, 1, 64}, {16, 4, 1, 32}});
  defineShapes<ReducedFloat>(set, false, "xf32", {{32, 4, 1, 32}, {16, 8, 1, 16}});
  defineMultiBlock<FmaChain<f32>>(set, "f32", 1);
  defineMultiBlock<Half>(set, "f16", 4);
  defineMultiBlock<Bfloat>(set, "bf16", 4);
  defineMultiBlock<Int8>(set, "i8", 4);
  defineNarrow<Half>(set, "f16");
  defineNarrow<Bfloat>(set, "bf16");
  defineNarrow<Int8>(set, "i8");
  defineNarrow<Quarter<Fp8>>(set, "fp8_fp8");
  defineNarrow<Quarter<Fp8>, Quarter<Bf8>>(set, "fp8_bf8");
  defineNarrow<Quarter<Bf8>, Quarter<Fp8>>(set, "bf8_fp8");
  defineNarrow<Quarter<Bf8>>(set, "bf8_bf8");
}

} // namespace regwave::sim
