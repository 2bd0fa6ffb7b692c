// MFMA and SMFMAC against plain loops, with the layouts of the manual and of AMD's Matrix Instruction Calculator.
#include "tests/simulator/fixture.h"

#include "simulator/isa/floats.h"
#include "simulator/isa/instruction_set.h"

#include <random>
#include <regex>
#include <sstream>

namespace regwave::testing {
namespace {

struct Matrix {
  explicit Matrix(const std::string &mnemonic) : mnemonic(mnemonic) {
    std::smatch parts;
    std::regex_match(mnemonic, parts, std::regex(R"(v_(s?)mfmac?_(\w\d\d)_(\d+)x\d+x(\d+)_(?:(\d+)b_)?([^_]+)_?(.*))"));
    sparse = parts[1].length(), typeD = parts[2], size = std::stoi(parts[3]), depth = std::stoi(parts[4]);
    blocks = parts[5].matched ? std::stoi(parts[5]) : 1, typeA = parts[6],
    typeB = parts[7].length() ? parts[7] : parts[6];
  }

  static unsigned widthOf(const std::string &type) { return std::stoi(type.substr(type.find_first_of("123468"))); }

  std::string assembly(const std::string &modifiers) const {
    auto range = [](const char *file, unsigned first, unsigned bits) {
      return file + ("[" + std::to_string(first) + ":" + std::to_string(first + bits / 64 / 32 - 1) + "]");
    };
    const unsigned input = size * depth * blocks * widthOf(typeA), output = size * size * blocks * widthOf(typeD);
    return mnemonic + " " + range("a", 0, output) + ", " + range("v", 0, sparse ? input / 2 : input) + ", " +
           range("v", 8, input) + ", " + (sparse ? "v16" : range("a", 0, output)) + modifiers + "\ns_endpgm\n";
  }

  std::string mnemonic, typeA, typeB, typeD;
  bool sparse;
  unsigned size, depth, blocks;
};

struct Location {
  unsigned reg, lane, bit;
};
/// Where an element of 'A', 'B', 'D' or the sparse indices 'K' is. A sparse group of four shares one location.
using Layout = std::function<Location(const Matrix &, char operand, unsigned block, unsigned row, unsigned column)>;

/// Section 7.1.4 and tables 33 to 36 of the CDNA3 manual.
Location manualLayout(const Matrix &m, char operand, unsigned block, unsigned row, unsigned column) {
  if (operand == 'D') {
    const unsigned h = m.typeD == "f64" ? 1 : 4, blocksInItem = (64 * h + m.size * m.size - 1) / (m.size * m.size);
    const unsigned rowsInItem = 64 / blocksInItem / m.size, groups = m.size / (h * rowsInItem);
    const unsigned item = row % h + h * (row / (h * rowsInItem) + groups * (block / blocksInItem));
    // The manual's formula has this one shape's rows and blocks the wrong way round; see docs/isa-errata.md.
    if (h == 1 && m.blocks > 1) return {0, column + 4 * block + 16 * row, 0};
    return {item * Matrix::widthOf(m.typeD) / 32,
            column + m.size * (row / h % rowsInItem + rowsInItem * (block % blocksInItem)), 0};
  }
  const unsigned line = operand == 'B' ? column : row, k = operand == 'B' ? row : column;
  const unsigned perLane = m.depth * m.size * m.blocks / 64;
  const unsigned item = m.sparse && operand != 'B' ? k % perLane / 4 * 2 : k % perLane;
  const unsigned bit = item * (operand == 'K' ? 2 : Matrix::widthOf(m.typeA));
  return {bit / 32, line + m.size * (block + m.blocks * (k / perLane)), bit % 32};
}

u64 encode(const std::string &type, int value) {
  const f32 real = value;
  if (type[0] == 'i') return bitField<u64>(value, 0, Matrix::widthOf(type));
  if (type == "f64") return toBits(f64{real});
  if (type == "f16") return toBits(static_cast<f16>(real));
  if (type == "bf16") return toBits(real) >> 16;
  if (type == "fp8" || type == "bf8") return type == "fp8" ? Fp8::encode(real, false) : Bf8::encode(real, false);
  return toBits(real);
}

/// Small integers make every product and sum exact in every format.
void checkProduct(Bench &bench, const Matrix &m, const Layout &layout) {
  std::mt19937 random(m.size + m.depth);
  auto small = [&] { return static_cast<int>(random() % 15) - 7; };
  auto put = [&](unsigned first, Location at, u64 bits) {
    bench.v(first + at.reg)[at.lane] |= bits << at.bit;
    bench.v(first + at.reg + 1)[at.lane] |= bits >> 32;
  };
  std::fill_n(bench.wave.rows, RowsPerWave, Row{});
  std::vector<int> a(m.blocks * m.size * m.depth), b(a.size()), d(m.blocks * m.size * m.size);
  for (unsigned i = 0; i < a.size(); ++i) {
    const unsigned block = i / m.depth / m.size, line = i / m.depth % m.size, k = i % m.depth;
    put(8, layout(m, 'B', block, k, line), encode(m.typeB, b[i] = small()));
    if (!m.sparse) put(0, layout(m, 'A', block, line, k), encode(m.typeA, a[i] = small()));
    if (!m.sparse || k % 4) continue;
    const unsigned low = random() % 3, high = low + 1 + random() % (3 - low);
    a[i + low] = small(), a[i + high] = small();
    put(0, layout(m, 'A', 0, line, k),
        encode(m.typeA, a[i + low]) | encode(m.typeA, a[i + high]) << Matrix::widthOf(m.typeA));
    put(16, layout(m, 'K', 0, line, k), low | high << 2);
  }
  auto locateD = [&](unsigned i) { return layout(m, 'D', i / m.size / m.size, i / m.size % m.size, i % m.size); };
  for (unsigned i = 0; i < d.size(); ++i) {
    put(FirstAgpr, locateD(i), encode(m.typeD, d[i] = small()));
    const unsigned rowOfA = i / m.size, columnOfB = i / m.size / m.size * m.size + i % m.size;
    for (unsigned k = 0; k < m.depth; ++k) d[i] += a[rowOfA * m.depth + k] * b[columnOfB * m.depth + k];
  }
  bench.runNextCase();
  for (unsigned i = 0; i < d.size(); ++i)
    ASSERT_EQ(bitField(bench.pairAt(FirstAgpr + locateD(i).reg, locateD(i).lane), 0, Matrix::widthOf(m.typeD)),
              encode(m.typeD, d[i]))
        << m.mnemonic << ", element " << i;
}

void checkEveryInstruction(const Layout &layout) {
  std::vector<Matrix> all;
  std::string body;
  for (const auto &[mnemonic, definition] : InstructionSet::of(gpuNamed("gfx942")).definitions())
    if (definition.traits.unit == Unit::Matrix) body += all.emplace_back(mnemonic).assembly("");
  ASSERT_EQ(all.size(), 46u); // The manual's tables 28 and 32.
  Bench bench(body);
  for (const Matrix &matrix : all) checkProduct(bench, matrix, layout);
}

TEST(MatrixCores, FollowTheManualsLayouts) { checkEveryInstruction(manualLayout); }

TEST(MatrixCores, FollowTheCalculatorsLayouts) {
  const Path table = sourcePath("../shared/data/matrix-layouts/cdna3.csv.gz");
  if (!std::filesystem::exists(table)) GTEST_SKIP() << table << " is absent";
  std::string text = mustRun({"gzip", {"-dc", table}}).out;
  std::ranges::replace(text, ',', ' ');
  std::istringstream rows(text.substr(text.find('\n')));
  std::map<std::tuple<std::string, char, unsigned, unsigned, unsigned>, Location> locations;
  std::string mnemonic;
  char operand = 0;
  Location at{};
  for (unsigned wave, set, block, row, column, bits;
       rows >> mnemonic >> wave >> operand >> set >> block >> row >> column >> at.reg >> at.lane >> at.bit >> bits;)
    if (set == 0) locations[{mnemonic, operand, block, row, column}] = at;
  checkEveryInstruction([&](const Matrix &m, char operand, unsigned block, unsigned row, unsigned column) {
    return locations.at({m.mnemonic, operand, block, row, column});
  });
}

TEST(MatrixCores, BroadcastAndNegate) {
  Bench bench("v_mfma_f32_4x4x1_16b_f32 v[4:7], v0, v1, 1.0 cbsz:1 abid:1 blgp:3\ns_endpgm\n"
              "v_mfma_f64_4x4x4_4b_f64 v[4:5], v[8:9], v[8:9], 1.0 neg:[1,0,0]\ns_endpgm\n"
              "v_smfmac_i32_16x16x64_i8 v[4:7], v[10:11], v[12:15], v16 abid:1");
  for (unsigned lane = 0; lane < MaxLanes; ++lane) {
    bench.v(0)[lane] = toBits<f32>(lane), bench.v(1)[lane] = toBits<f32>(100 + lane);
    bench.setLane(8, lane, toBits(3.), true);
  }
  bench.runNextCase();
  // Row 2 and column 1 of block 0 take A from lane 32 + 2, and B from lane 16 + 1.
  EXPECT_EQ(fromBits<f32>(bench.v(6)[1]), 34 * 117 + 1);
  bench.runNextCase();
  EXPECT_EQ(fromBits<f64>(bench.pairAt(4, 9)), 1 - 4 * 9);

  // A's first value is 1, and the second set of indices puts it at k = 2, where B is 30.
  std::fill_n(bench.wave.rows, 17, Row{});
  bench.v(10)[0] = 1, bench.v(12)[0] = 0x281e140a, bench.v(16)[0] = 0x000e0004;
  bench.runNextCase();
  EXPECT_EQ(bench.v(4)[0], 30u);
}

TEST(MatrixCores, RoundAGroupOfProductsOnceAfterCuttingEach) {
  Bench bench("v_mfma_f32_16x16x16_bf16 v[4:7], v[0:1], v[2:3], 0");
  auto sumOf = [&](std::array<f32, 4> terms) {
    std::fill_n(bench.wave.rows, 4, Row{});
    for (unsigned k = 0; k < 4; ++k) {
      bench.v(k / 2)[0] |= toBits(terms[k]) >> 16 << 16 * (k % 2);
      bench.v(2 + k / 2)[0] |= encode("bf16", 1) << 16 * (k % 2);
    }
    bench.rewind();
    bench.runNextCase();
    return fromBits<f32>(bench.v(4)[0]);
  };
  // A chain of float additions would lose both small terms.
  EXPECT_EQ(sumOf({1, 0x1p-24, 0x1p-24, 0}), 1 + 0x1p-23f);
  // An exact sum would keep the last term.
  EXPECT_EQ(sumOf({1, -1, 0x1p-25, 0}), 0);
  EXPECT_TRUE(isNan(sumOf({INFINITY, -INFINITY, 0, 0})));
}

} // namespace
} // namespace regwave::testing
