#include "tests/pipeline/toolchain.h"

#include <gmock/gmock.h>

#include <numeric>
#include <sstream>

namespace regwave::testing {
namespace {

using ::testing::ContainsRegex, ::testing::ElementsAre, ::testing::HasSubstr, ::testing::Not;

constexpr const char *Inputs[] = {"calls.ll", "kernels.ll", "reversed_arguments.ll"};

std::string pipelineOf(const Arguments &arguments) {
  return mustRun(llc(input("calls.ll"), arguments + Arguments{"-print-pipeline-passes"})).out;
}

/// Follows the moves in a function, and returns which of its arguments v0 to v3 hold at its end.
std::vector<unsigned> argumentsPassedOn(const Arguments &arguments, const char *file = "reversed_arguments.ll") {
  std::istringstream lines(mustRun(llc(input(file), arguments)).out);
  std::vector<unsigned> held(256);
  std::iota(held.begin(), held.end(), 0);
  unsigned to = 0, from = 0;
  for (std::string line; std::getline(lines, line);) {
    // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion)
    if (std::sscanf(line.c_str(), " v_mov_b32_e32 v%u, v%u", &to, &from) == 2) held[to] = held[from];
    if (std::sscanf(line.c_str(), " v_swap_b32 v%u, v%u", &to, &from) == 2) std::swap(held[to], held[from]);
    // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
  }
  held.resize(4);
  return held;
}

TEST(NewPassManager, ObjectsAreThoseOfLlc) {
  for (const char *name : Inputs)
    for (const char *level : {"-O0", "-O1", "-O2", "-O3"}) {
      const Arguments common{level, "-filetype=obj", "-amdgpu-mfma-vgpr-form"};
      EXPECT_TRUE(mustRun(llc(input(name), common + Arguments{"--regwave=stock", "-enable-new-pm"})).out ==
                  mustRun(stockLlc(input(name), common)).out)
          << name << level;
    }
}

using SuiteObjects = ::testing::TestWithParam<const char *>;

TEST_P(SuiteObjects, AreThoseOfLlc) {
  TemporaryDirectory folder;
  const Path ir = folder / "kernel.ll";
  const Arguments common{GetParam(), "-filetype=obj"};
  unsigned kernels = 0;
  for (const Path &source : std::filesystem::recursive_directory_iterator(sourcePath("kernels"))) {
    // The WMMA kernels do not compile for gfx942.
    if (source.extension() != ".hip" || source.parent_path().filename() == "wmma") continue;
    ++kernels;
    mustRun(hipcc({"--regwave=stock", "--genco", "-nogpuinc", "-nogpulib", "-std=c++20", "-I", sourcePath(""), "-S",
                   "-emit-llvm", GetParam(), source, "-o", ir}));
    EXPECT_TRUE(mustRun(llc(ir, common + Arguments{"--regwave=stock", "-enable-new-pm"})).out ==
                mustRun(stockLlc(ir, common)).out)
        << source;
  }
  EXPECT_GE(kernels, 12u);
}

// At -O1 stock's own loop passes give different IR under the two pass managers, on the GEMMs.
INSTANTIATE_TEST_SUITE_P(NewPassManager, SuiteObjects, ::testing::Values("-O0", "-O2", "-O3"),
                         [](const auto &info) { return std::string(info.param + 1); });

TEST(NewPassManager, RunsNoLegacyPassButTheAsmPrinter) {
  const std::string passes = mustRun(llc(input("calls.ll"), {"-enable-new-pm", "-debug-pass=Structure"})).err;
  EXPECT_THAT(passes, HasSubstr("AMDGPU Assembly Printer"));
  EXPECT_THAT(passes, Not(HasSubstr("Register Allocator")));
  EXPECT_THAT(passes, Not(HasSubstr("Instruction Selection")));
}

TEST(NewPassManager, LeavesOutAFunctionThatOnlyDeadCodeRefersTo) {
  TemporaryDirectory folder;
  writeFile(folder / "dead.ll", readFile(input("calls.ll")) + R"(
      define internal void @unreached() { ret void }
      define internal ptr @dead() { ret ptr @unreached })");
  EXPECT_THAT(mustRun(llc(folder / "dead.ll", {"-enable-new-pm"})).out, Not(HasSubstr("unreached")));
}

TEST(NewPassManager, RunsRegwavesPassesInTheLegacyOrder) {
  auto ownPasses = [](const std::string &text) {
    std::vector<std::string> names;
    for (size_t at = 0; (at = text.find("regwave-", at)) != std::string::npos; ++at)
      names.push_back(text.substr(at, text.find_first_of(", )\n", at) - at));
    return names;
  };
  for (const char *level : {"-O0", "-O2"})
    EXPECT_EQ(ownPasses(pipelineOf({level, "-enable-new-pm"})),
              ownPasses(mustRun(llc(input("calls.ll"), {level, "-debug-pass=Arguments"})).err));
  EXPECT_THAT(pipelineOf({"-enable-new-pm"}), HasSubstr("regwave-"));
  EXPECT_THAT(pipelineOf({"-enable-new-pm", "--regwave=stock"}), Not(HasSubstr("regwave-")));
}

TEST(Allocators, PhaseThatIsNotNamedGetsGreedyOrFastAtO0) {
  EXPECT_THAT(pipelineOf({"-wwm-regalloc-npm=fast", "-vgpr-regalloc-npm=default"}),
              ContainsRegex("greedy<sgpr>.*regallocfast<filter=wwm;no-clear-vregs>.*greedy<vgpr>"));
  EXPECT_THAT(pipelineOf({"-wwm-regalloc-npm=greedy", "-O0"}),
              ContainsRegex("regallocfast<filter=sgpr;no-clear-vregs>.*greedy<wwm>.*regallocfast<filter=vgpr>"));
}

TEST(Allocators, EverySpellingGivesOnePipeline) {
  const std::string expected = pipelineOf({"-sgpr-regalloc-npm=fast", "-vgpr-regalloc-npm=fast"});
  for (const Arguments &spelling :
       {Arguments{"-regalloc-npm=fast<sgpr>,fast<vgpr>"},
        {"-regalloc-npm=fast<vgpr>, default<wwm>, fast<sgpr>"},
        {"-regalloc-npm", "regallocfast<filter=sgpr;no-clear-vregs>,greedy<wwm>,regallocfast<filter=vgpr>"},
        {"-regalloc-npm=fast<sgpr>", "-vgpr-regalloc-npm=fast", "-enable-new-pm"}})
    EXPECT_EQ(pipelineOf(spelling), expected) << spelling.front();
  EXPECT_EQ(pipelineOf({"-regalloc-npm=default"}), pipelineOf({"-enable-new-pm"}));
}

TEST(Allocators, PrintingThePipelineCompilesNothing) {
  EXPECT_THAT(pipelineOf({"-enable-new-pm"}), Not(HasSubstr("s_endpgm")));
}

TEST(Allocators, EveryCombinationPassesTheVerifier) {
  for (const std::string &option : allocatorOptions())
    for (const char *level : {"-O0", "-O2"})
      for (const char *name : Inputs)
        EXPECT_EQ(runCaptured(llc(input(name), {option, level, "-verify-machineinstrs", "-filetype=obj"})).status, 0)
            << option << level << name;
}

TEST(Allocators, VerifierWaitsUntilSelectionIsFinalised) {
  EXPECT_EQ(runCaptured(llc(input("divergent_insert.ll"), {"-enable-new-pm", "-O0", "-verify-machineinstrs"})).err, "");
}

TEST(Allocators, EveryCombinationTakesDebugInformation) {
  TemporaryDirectory folder;
  mustRun({llvmTool("opt"), {"-passes=debugify", input("calls.ll"), "-o", folder / "debug.bc"}});
  for (const std::string &option : allocatorOptions())
    for (const char *level : {"-O0", "-O2"})
      EXPECT_EQ(runCaptured(llc(folder / "debug.bc", {option, level, "-verify-machineinstrs"})).status, 0)
          << option << level;
}

TEST(Allocators, FastWholeWavePhaseKeepsIncomingArguments) {
  for (const std::string &option : allocatorOptions())
    if (option.ends_with("greedy<vgpr>"))
      EXPECT_THAT(argumentsPassedOn({option, "--regwave=stock"}), ElementsAre(3, 2, 1, 0)) << option;
}

TEST(Allocators, LegacyMiscompileIsRepairedExceptInStockMode) {
  const Arguments fast{"-sgpr-regalloc=fast", "-wwm-regalloc=fast"};
  EXPECT_THAT(argumentsPassedOn(fast), ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(argumentsPassedOn(fast + Arguments{"-vgpr-regalloc=basic"}), ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(argumentsPassedOn(fast + Arguments{"--regwave=stock"}), ElementsAre(3, 2, 2, 3));
}

const Arguments FromAllocation{"-mtriple=amdgcn-amd-amdhsa", "-start-before=amdgpu-pre-ra-long-branch-reg"};

TEST(Allocators, FastPhaseKeepsCopiesWithinATupleExceptInStockMode) {
  const Arguments fast = FromAllocation + Arguments{"-sgpr-regalloc=fast"};
  EXPECT_THAT(argumentsPassedOn(fast, "copy_within_tuple.mir"), ElementsAre(1, 1, 2, 3));
  EXPECT_THAT(argumentsPassedOn(fast + Arguments{"--regwave=stock"}, "copy_within_tuple.mir"), ElementsAre(0, 1, 2, 3));
}

TEST(Allocators, FastPhaseKeepsTiedPartsOfATupleTogetherExceptInStockMode) {
  const Arguments fast = FromAllocation + Arguments{"-vgpr-regalloc=fast", "-verify-machineinstrs"};
  EXPECT_EQ(runCaptured(llc(input("tied_part_of_tuple.mir"), fast)).err, "");
  EXPECT_THAT(runCaptured(stockLlc(input("tied_part_of_tuple.mir"), fast)).err, HasSubstr("Tied physical registers"));
}

TEST(Allocators, FastPhaseKeepsSpillsAliveAroundALoopExceptInStockMode) {
  auto assemblyOf = [](const char *mode) {
    return mustRun(llc(input("undefined_before_loop.mir"), FromAllocation + Arguments{"-sgpr-regalloc=fast", mode}))
        .out;
  };
  const auto undefinedInTheLoop = ContainsRegex("Loop Header.*implicit-def: .vgpr");
  EXPECT_THAT(assemblyOf("--regwave=all"), ::testing::Not(undefinedInTheLoop));
  EXPECT_THAT(assemblyOf("--regwave=stock"), undefinedInTheLoop);
}

TEST(Allocators, NewPipelineGuardsTuplesAheadOfAnyFastPhase) {
  for (const std::string &option : allocatorOptions())
    if (option.find("fast") != std::string::npos)
      EXPECT_THAT(pipelineOf({option, "--regwave=stock"}), ContainsRegex("regwave-guard-subregs,.*[<=]sgpr"));
}

TEST(Allocators, MistakesSayWhatToType) {
  const std::pair<Arguments, std::string> cases[] = {
      {{"-vgpr-regalloc-npm=pbqp"}, "unknown allocator 'pbqp'; type default, greedy or fast"},
      {{"-regalloc-npm=best<sgpr>"}, "unknown allocator 'best'; type default, greedy or fast"},
      {{"-regalloc-npm="}, "unknown allocator ''"},
      {{"-regalloc-npm=greedy<sgpr>,"}, "unknown allocator ''"},
      {{"-wwm-regalloc-npm=basic"}, "type -mllvm -wwm-regalloc=basic"},
      {{"-regalloc-npm=greedy<agpr>"}, "unknown filter 'agpr'; type one of sgpr, wwm, vgpr"},
      {{"-regalloc-npm=greedy<sgpr>,fast<sgpr>"}, "the sgpr phase is named twice"},
      {{"-regalloc-npm=greedy<wwm>", "-wwm-regalloc-npm=greedy"}, "the wwm phase is named twice"},
      {{"-regalloc-npm=fast"}, "type -regalloc-npm='fast<sgpr>,fast<wwm>,fast<vgpr>'"},
      {{"-regalloc-npm=greedy<all>"}, "type -regalloc-npm='greedy<sgpr>,greedy<wwm>,greedy<vgpr>'"},
      {{"-regalloc-npm=greedy<sgpr"}, "lacks its '>'"},
      {{"-regalloc-npm=regallocfast<filter=vgpr;no-clear-vregs>"}, "drop no-clear-vregs"},
      {{"-enable-new-pm", "-sgpr-regalloc=fast"}, "type -sgpr-regalloc-npm"},
      {{"-enable-new-pm", "-global-isel"}, "drop -global-isel"},
      {{"-enable-new-pm", "-stop-after=greedy"}, "type -print-after=PASS"},
      {{"-O0", "-vgpr-regalloc=basic"}, "type -O1 or higher"},
      {{"-O0", "-sgpr-regalloc=greedy"}, "-regalloc-npm=greedy"},
  };
  for (const auto &[arguments, message] : cases) {
    const ProcessResult result = runCaptured(llc(input("calls.ll"), arguments));
    EXPECT_NE(result.status, 0) << message;
    EXPECT_EQ(result.signal, 0) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

} // namespace
} // namespace regwave::testing
