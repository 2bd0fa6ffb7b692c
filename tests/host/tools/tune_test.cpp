#include "host/tools/tune/tune.h"
#include "tests/host/commands.h"
#include "tests/host/sample_results.h"

#include <gmock/gmock.h>

namespace regwave::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

KernelFigures figures(double seconds, unsigned spills = 0) {
  KernelFigures result = sampleCell("k", "stock", 4 * spills, seconds).kernels.front();
  result.set("vgpr_spills", spills);
  return result;
}

/// Answers each proposal from `outcomes`, by its description. Any other does as stock did.
std::string searchWith(const KernelFigures &stock, const std::map<std::string, KernelFigures> &outcomes,
                       Strings *proposals = nullptr) {
  KernelSearch search(gpuNamed("gfx942"), stock, 256);
  while (const std::optional<Choices> choices = search.propose()) {
    if (proposals) proposals->push_back(describe(*choices));
    const auto found = outcomes.find(describe(*choices));
    search.consider(*choices, found == outcomes.end() ? stock : found->second);
  }
  return describe(search.best());
}

TEST(Search, TriesOnlyTheBoundOnAKernelWithNothingToMend) {
  Strings proposals;
  EXPECT_EQ(searchWith(figures(1), {{"launch bound 256", figures(0.99)}}, &proposals), "stock");
  EXPECT_THAT(proposals, ElementsAre("launch bound 256"));
}

TEST(Search, RemovesSpillsAtNoCostButNeverAtAny) {
  EXPECT_EQ(searchWith(figures(1, 9), {{"launch bound 256", figures(1)}}), "launch bound 256");
  EXPECT_EQ(searchWith(figures(1, 9), {{"launch bound 256", figures(1.001)}}), "stock");
}

TEST(Search, KeepsABoundOnlyIfAPassNeedsIt) {
  const std::string both = "launch bound 256, vgpr-arrays";
  EXPECT_EQ(searchWith(figures(1, 9), {{both, figures(0.5)}}), both);
  EXPECT_EQ(searchWith(figures(1, 9), {{both, figures(0.5)}, {"vgpr-arrays", figures(0.5)}}), "vgpr-arrays");
  EXPECT_EQ(searchWith(figures(1, 9), {{"launch bound 256", figures(2)}, {"remat", figures(0.5)}}), "remat");
}

TEST(Search, ReachesFormsOccupancySchedulersAndAllocators) {
  KernelFigures matrix = figures(1), limited = figures(1);
  matrix.set("matrix_instructions", 1);
  limited.resources.vectorRegisters = 96;
  for (const auto &[stock, winner] : {std::pair(matrix, "launch bound 256, mfma, agpr form"),
                                      std::pair(limited, "launch bound 256, remat, occupancy 6"),
                                      std::pair(figures(1, 9), "launch bound 256, remat, iterative-minreg scheduler"),
                                      std::pair(figures(1, 9), "launch bound 256, fast vgpr allocator")})
    EXPECT_EQ(searchWith(stock, {{winner, figures(0.5)}}), winner);
}

TEST(Search, AimsOnlyAtWavesThatTheHardwareWillGive) {
  auto targetFor = [](const ResourceUse &use, unsigned launched) {
    KernelFigures stock = figures(1);
    stock.resources = use;
    KernelSearch search(gpuNamed("gfx942"), stock, launched);
    while (const std::optional<Choices> choices = search.propose())
      if (choices->occupancy) return *choices->occupancy;
    return 0u;
  };
  EXPECT_EQ(targetFor({.sgprs = 92}, 256), 8u);
  EXPECT_EQ(targetFor({.vectorRegisters = 96}, 1024), 8u); // A second workgroup adds four waves to each SIMD.
  EXPECT_EQ(targetFor({.vectorRegisters = 128, .ldsBytes = 12800}, 256), 5u);
  EXPECT_EQ(targetFor({.vectorRegisters = 128, .ldsBytes = 13100}, 256), 0u);
}

const std::string Source = sourcePath("tests/host/tools/tunable.hip");

TEST(Tune, WritesAPlanThatRemovesSpillsAndRefusesALargerLaunch) {
  const TemporaryDirectory folder;
  const Path plan = folder / "my plan.yaml";
  const ProcessResult result =
      regwave({"tune", "--plan", plan, "--no-html", "--failures", folder / "failures", Source, "--", "128"});
  ASSERT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_THAT(result.out, HasSubstr("heavy(float*, int) on gfx942\n  plan:    launch bound 128\n"));
  EXPECT_THAT(result.out, HasSubstr("which is 100% of the gain\n  source:  __global__ void __launch_bounds__(128) "));
  EXPECT_THAT(result.out, ContainsRegex("Turned down: nosy[^\n]* with launch bound 128: wrong: buffer 1 differs"));
  EXPECT_THAT(result.out, HasSubstr("changes 1 of 3 launched kernels"));

  mustRun({builtPath("bin/regwave-hipcc"), {"--plan", plan, Source, "-o", folder / "app"}});
  EXPECT_THAT(regwave({"stats", folder / "app"}).out, ContainsRegex("gfx942( +[0-9]+){3} +0 +0 +0 +0 [^\n]*heavy"));
  EXPECT_EQ(regwave({"run", folder / "app", "128"}).status, 0);
  const ProcessResult past = regwave({"run", folder / "app", "256"});
  EXPECT_EQ(past.status, 2);
  EXPECT_THAT(past.err, ContainsRegex("heavy[^\n]*256[^\n]*launch bound of 128"));
}

TEST(Tune, TakesTheChecksOfCompareButNotItsModes) {
  EXPECT_TRUE(ends(regwave({"tune", "--check", "spelling", Source}), 2, "unknown check"));
  EXPECT_TRUE(ends(regwave({"tune", "--baseline", "regwave", Source}), 2, "cannot take --baseline"));
}

TEST(Tune, RefusesAProgramThatDoesNotRepeat) {
  const TemporaryDirectory folder;
  const ProcessResult result = regwave({"tune", "--plan", folder / "plan", Source, "--", "random"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("not repeatable"));
  EXPECT_FALSE(std::filesystem::exists(folder / "plan"));
}

} // namespace
} // namespace regwave::testing
