// `regwave fuzz` and `regwave reduce`.
#include "host/tools/fuzz/generator.h"
#include "tests/host/commands.h"

#include <algorithm>

namespace regwave::testing {
namespace {

size_t linesOf(const Path &path) { return std::ranges::count(readFile(path), '\n'); }

class Fuzz : public ::testing::Test {
protected:
  ProcessResult fuzz(Strings options) const {
    options.insert(options.begin(), {"fuzz", "-j1", "--failures", folder.path()});
    return regwave(options);
  }

  /// An llc that first edits its input with a sed script.
  std::string faultyLlc(const std::string &script, const Path &llc = llvmTool("llc")) const {
    const Path path = folder / "faulty llc";
    writeFile(path, "#!/bin/sh\nfor word; do case $word in */input) sed -i '" + script +
                        "' \"$word\";; esac; done\nexec '" + llc.string() + "' \"$@\"\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return "--llc=" + path.string();
  }

  TemporaryDirectory folder;
};

TEST_F(Fuzz, AKernelDependsOnlyOnItsSeedAndNumber) {
  const Gpu &gpu = gpuNamed("gfx942");
  const std::string first = fuzz::generate(1, 7, gpu).ir;
  EXPECT_NE(fuzz::generate(2, 7, gpu).ir, first);
  EXPECT_EQ(fuzz::generate(1, 7, gpu).ir, first);
}

TEST_F(Fuzz, ReachesEveryFeatureAndAgreesWithTheHost) {
  const ProcessResult result = fuzz({"--count=192", "--arch=all", "--spread"});
  EXPECT_TRUE(ends(result, 0, "192 builds: 192 passed\n"));
  std::vector<std::string_view> wanted = fuzz::featureNames();
  wanted.insert(wanted.end(), {"SGPR spills", "VGPR spills", "rematerialisation"});
  for (const std::string_view name : wanted) {
    const size_t line = result.out.find("\n  " + std::string(name));
    ASSERT_NE(line, std::string::npos) << name;
    EXPECT_GT(std::stoul(result.out.substr(line + 3 + name.size())), 0u) << name;
  }
}

TEST_F(Fuzz, CoversWave64OnRdna) {
  EXPECT_EQ(fuzz::generate(1, 192, gpuNamed("gfx1100")).waveSize, 64u);
  EXPECT_TRUE(ends(fuzz({"--first=192", "--count=8", "--arch=gfx1100,gfx1201", "--modes=greedy-fast-greedy-O2"}), 0,
                   "16 passed"));
}

TEST_F(Fuzz, GreedyAtO0SpillsOnlyOnceExecIsRestored) {
  const std::string stem = sourcePath("tests/host/tools/fuzz/early_spill");
  EXPECT_TRUE(
      ends(regwave({"exec", stem + ".ll", "--launch", stem + ".yaml", "--mode=greedy-greedy-greedy-O0"}), 0, "passed"));
}

TEST_F(Fuzz, BlamesTheOneKernelOfABatchThatDoesNotCompile) {
  const ProcessResult result =
      fuzz({"--count=4", "--modes=stock-O0", faultyLlc("s/@k2(/@k2((/", builtPath("bin/regwave-llc"))});
  EXPECT_TRUE(ends(result, 1, "k2, stock-O0, gfx942: could not compile\n"));
  EXPECT_TRUE(ends(result, 1, "error: expected type"));
  EXPECT_TRUE(ends(result, 1, "3 passed, 1 could not compile\n"));
  EXPECT_EQ(readFile(folder / "seed1-k2-gfx942-stock-O0.ll").find("@k3"), std::string::npos);
}

TEST_F(Fuzz, FindsStocksFastAllocatorFaultAndSavesItForExec) {
  EXPECT_TRUE(ends(fuzz({"--count=32", "--modes=stock-fast-wwm"}), 1, " wrong"));
  unsigned ofTheAllocator = 0;
  for (const Path &file : std::filesystem::directory_iterator(folder.path())) {
    if (file.extension() != ".ll") continue;
    auto statusIn = [&](const std::string &mode) {
      return regwave({"exec", file, "--launch", Path(file).replace_extension(".yaml"), "--check=all", "--mode", mode})
          .status;
    };
    EXPECT_NE(statusIn("stock-fast-wwm"), 0) << file;
    EXPECT_EQ(statusIn("fast-fast-greedy-O2"), 0) << file;
    ofTheAllocator += statusIn("stock") == 0;
  }
  EXPECT_GT(ofTheAllocator, 0u);
}

TEST_F(Fuzz, FindsFaultsOfStocksDefaultPipeline) {
  const ProcessResult result = fuzz({"--count=192", "--modes=stock", "--arch=gfx950", "--max-failures=0"});
  EXPECT_TRUE(ends(result, 1, "did not wait for the write before the barrier"));
  EXPECT_TRUE(ends(result, 1, "wrong\n  buffer 'out' is wrong"));
}

TEST_F(Fuzz, SavesTheSeedOfItsPerturbation) {
  const Gpu &gpu = gpuNamed("gfx942");
  unsigned number = 0;
  while (number < 8 && !fuzz::generate(1, number, gpu).launch.perturbation) ++number;
  ASSERT_LT(number, 8u);
  fuzz({"--first=" + std::to_string(number), "--count=1", "--modes=stock", faultyLlc("/^  store/d")});
  EXPECT_EQ(exec::readLaunchFile(folder / ("seed1-k" + std::to_string(number) + "-gfx942-stock.yaml")).perturbation,
            fuzz::generate(1, number, gpu).launch.perturbation);
}

TEST_F(Fuzz, TakesAGroupWithoutItsBaselines) {
  EXPECT_TRUE(ends(fuzz({"--count=1", "--modes=allocators"}), 0, "17 builds: 17 passed"));
}

TEST_F(Fuzz, StopsOnTimeAndRefusesBadOptions) {
  EXPECT_TRUE(ends(fuzz({"--seconds=1"}), 0, " passed\n"));
  EXPECT_TRUE(ends(fuzz({"--seed=-1"}), 2, "whole number"));
  EXPECT_TRUE(ends(fuzz({"--modes=quick"}), 2, "unknown mode"));
  EXPECT_TRUE(ends(fuzz({"--check=spelling"}), 2, "unknown check"));
  EXPECT_TRUE(ends(fuzz({"--llc", folder / "absent"}), 2, "cannot run"));
}

class Reduce : public Fuzz {
protected:
  ProcessResult reduce(const std::string &kernel, Strings options) const {
    options.insert(options.begin(),
                   {"reduce", "-j1", "--launch", sourcePath("tests/host/tools/exec/saxpy.yaml"), kernel});
    return regwave(options);
  }

  /// Asks what llvm-reduce would, about the kernel with one edit.
  bool keeps(const std::string &from, const std::string &to) const {
    std::string text = readFile(saxpy);
    writeFile(folder / "candidate.ll", text.replace(text.find(from), from.size(), to));
    const ProcessResult result = reduce(
        folder / "candidate.ll", {miscompiler, "--symptom=wrong results", "--reference=stock", "--reference=stock-O0"});
    EXPECT_EQ(result.err, "");
    return result.status == 0;
  }

  const std::string saxpy = sourcePath("tests/host/tools/exec/saxpy.ll");
  const std::string miscompiler = faultyLlc("s/store float [^,]*/store float 7.0/");
};

TEST_F(Reduce, ShrinksAKernelToWhatIsMiscompiled) {
  const Path output = folder / "small one.ll";
  ASSERT_TRUE(ends(reduce(saxpy, {miscompiler, "-o", output}), 0, "To see it fail"));
  EXPECT_LE(linesOf(output), 7u) << readFile(output);
  const Strings replay{"exec", output, "--launch", folder / "small one.yaml"};
  EXPECT_TRUE(ends(regwave(replay), 0, "passed"));
  EXPECT_TRUE(ends(regwave({"exec", output, "--launch", folder / "small one.yaml", miscompiler}), 1, "is 7 "));
}

TEST_F(Reduce, KeepsNoCandidateWithUndefinedBehaviour) {
  EXPECT_TRUE(keeps("float %xv,", "float 1.0,"));
  EXPECT_FALSE(keeps("store float %sum", "store i32 0")) << "it is no longer miscompiled";
  EXPECT_FALSE(keeps("float %xv,", "float poison,"));
  EXPECT_FALSE(keeps("  ret", "  call void @llvm.prefetch(ptr null, i32 0, i32 0, i32 1)\n  ret"));
  EXPECT_FALSE(keeps("%x, i32 %i", "%x, i32 8")) << "only stock's builds still load past the buffer";
}

TEST_F(Reduce, SaysWhyItCannotStart) {
  std::string text = readFile(saxpy);
  writeFile(folder / "faulty.ll", text.replace(text.find("mul"), 3, "shl"));
  EXPECT_TRUE(ends(reduce(saxpy, {"-o", folder / "out.ll"}), 2, "nothing to reduce"));
  EXPECT_TRUE(ends(reduce(folder / "faulty.ll", {}), 2, "may be the kernel's own"));
  EXPECT_TRUE(ends(reduce(folder / "faulty.ll", {"-o", folder / "faulty.ll"}), 2, "would replace"));
}

} // namespace
} // namespace regwave::testing
