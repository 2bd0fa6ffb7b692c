// regwave's choice against both ways to run stock LLVM. With -V, ctest prints the table of docs/mfma.md.
#include "tests/pipeline/mfma/shapes.h"

#include <gtest/gtest.h>

namespace regwave::testing {
namespace {

using enum Loop;

struct Case {
  Shape shape;
  unsigned mostCopiesInLoop = 0;
};

std::ostream &operator<<(std::ostream &stream, const Case &each) { return stream << each.shape.name(); }

std::ostream &operator<<(std::ostream &stream, const Figures &figures) {
  return stream << figures.copiesInLoops << " / " << figures.scratchBytes << " / " << figures.occupancy;
}

class MfmaFigures : public ::testing::TestWithParam<Case> {};

TEST_P(MfmaFigures, AreNoWorseThanStocksBest) {
  const Shape &shape = GetParam().shape;
  TemporaryDirectory folder;
  const Path bare = folder / "bare.ll", optimized = folder / "optimized.bc";
  writeFile(bare, shape.ir());
  mustRun({llvmTool("opt"), {"-O2", "-mcpu=gfx942", bare, "-o", optimized}});

  const Figures ours = figuresOf(mustRun(llc(bare, {})).out);
  EXPECT_LE(ours.copiesInLoops, GetParam().mostCopiesInLoop);
  std::cout << "| " << shape.name();
  for (const Path &input : {bare, optimized}) {
    const Figures stock = figuresOf(mustRun(stockLlc(input, {})).out);
    EXPECT_LE(ours.copiesInLoops, stock.copiesInLoops) << input;
    EXPECT_LE(ours.scratchBytes, stock.scratchBytes) << input;
    EXPECT_GE(ours.occupancy, stock.occupancy) << input;
    std::cout << " | " << stock;
  }
  std::cout << " | " << ours << " |\n";
}

const Case Cases[] = {
    {{Gemm, 64}},
    {{Gemm, 112, Dense16, 1024}},
    {{Gemm, 240}},
    {{Gemm, 256, Dense4, 256, true}},
    {{Gemm, 288, Sparse16}},
    {{Gemm, 320}},
    {{Gemm, 480, Dense32}},
    {{Flash, 128}},
    {{Flash, 96, Sparse4, 512}},
    {{Flash, 256}, 64},
    {{Flash, 256, Dense4}, 32},
    {{Flash, 320}, 192},
    {{Call, 64}},
    {{Call, 32, Dense16, 1024}},
    {{Call, 64, Sparse16, 256, true}},
    {{Call, 256}},
};

INSTANTIATE_TEST_SUITE_P(Shapes, MfmaFigures, ::testing::ValuesIn(Cases),
                         [](const auto &info) { return info.param.shape.name(); });

} // namespace
} // namespace regwave::testing
