// Runs the cases of order.hip as a user would, with no option.
#include "tests/host/commands.h"

#include <gmock/gmock.h>

namespace regwave::testing {
namespace {

using ::testing::HasSubstr;

ProcessResult runScenario(Strings arguments, Strings options = {}) {
  options.insert(options.begin(), "run");
  options.insert(options.end(), {"--", builtPath("tests/order")});
  options.insert(options.end(), arguments.begin(), arguments.end());
  return regwave(options);
}

void expectClean(const ProcessResult &result) {
  EXPECT_TRUE(ends(result, 0, "done"));
  EXPECT_THAT(result.err, ::testing::Not(::testing::ContainsRegex("sync:|bounds:")));
}

struct Faulty {
  std::string name;
  Strings parts;
  bool goesOn = true;
};

class FaultyProgram : public ::testing::TestWithParam<Faulty> {};

const Faulty FaultyPrograms[] = {
    {"readManaged",
     {"sync: nothing orders two accesses to byte 20 of a 256-byte managed allocation",
      "kernel set(int*, int, int) writes it in the null stream", "the host reads it"}},
    {"readPinned", {"sync: ", "a copy writes it in stream 1", "the host reads it"}},
    {"reuseSource", {"sync: ", "a copy reads it", "the host writes it"}},
    {"readRegistered", {"sync: ", "byte 4120 of a 8192-byte registered host range", "the host reads it"}},
    {"readRegisteredVector", {"sync: ", "byte 0 of a 4194304-byte registered", "the host reads it"}},
    {"writeSmallRegistered", {"sync: ", "byte 12 of a 256-byte registered", "a copy reads it", "the host writes it"}},
    {"readNeighbourFirst", {"sync: ", "byte 40 of"}},
    {"readTotalOnce", {"sync: ", "kernel count(int*) writes it", "the host reads it"}},
    {"assertOnResult", {"sync: ", "the host reads it"}, false},
    {"writeResultToFile", {"sync: ", "the host reads it\n    at writeResultToFile"}},
    {"timeWithoutWaiting", {"sync: hipEventElapsedTime gives hipErrorNotReady"}},
    {"trustDeviceCopy", {"sync: ", "the host reads it"}},
    {"twoStreams", {"sync: ", "writes it in stream 1", "kernel copy(int*, int const*) reads it in stream 2"}},
    {"eventTooEarly", {"sync: ", "reads it in stream 1", "writes it in stream 2"}},
    {"nonBlockingAfterNull", {"sync: ", "a fill writes it in the null stream", "count(int*) writes it in stream 1"}},
    {"twoBlockingStreams", {"sync: ", "in stream 1", "in stream 2"}},
    {"perThreadStreams", {"sync: ", "a fill writes it in per-thread stream 1", "in per-thread stream 2"}},
    {"changeConstant", {"sync: ", "byte 0 of the variable factor", "a copy writes it in stream 2"}},
    {"freeInOtherStream", {"sync: ", "a stream-ordered free frees it in stream 2"}},
    {"hostUsesDeviceMemory", {"bounds: host read", "256-byte device allocation", "only the GPU can reach"}},
    {"hostOverruns", {"bounds: host write", "1904 bytes after a 4096-byte managed allocation"}},
    {"hostOverrunsWithinPage", {"bounds: host write", "0 bytes after a 40-byte pinned allocation"}},
    {"hostUsesFreed", {"bounds: host write", "pinned allocation", "has been freed"}},
    {"copyFromFreed", {"bounds: a copy of 4 bytes", "has been freed"}},
    {"fillOverruns", {"bounds: a fill of 257 bytes", "across the end"}},
    {"queuedCopyFromFreed", {"bounds: a fill of 256 bytes", "has been freed", "in stream 1"}},
    {"deepCalls", {"bounds: ", "the lane has 1024 bytes", "hipLimitStackSize"}, false},
};

INSTANTIATE_TEST_SUITE_P(Order, FaultyProgram, ::testing::ValuesIn(FaultyPrograms),
                         [](const auto &test) { return test.param.name; });

TEST_P(FaultyProgram, IsReportedAndItsRepairIsNot) {
  const auto &[name, parts, goesOn] = GetParam();
  const ProcessResult result = runScenario({name});
  for (const std::string &part : parts) EXPECT_TRUE(ends(result, 1, part));
  EXPECT_EQ(result.out, goesOn ? "done\n" : "");
  expectClean(runScenario({name, "repaired"}));
}

class ValidProgram : public ::testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Order, ValidProgram,
                         ::testing::Values("kernelWaitsForHost", "kernelWaitsForStream", "streamWaitsForValue",
                                           "hostPollsFlag", "hostAndKernelTakeTurns", "streamsShareBuffer",
                                           "hostPollsStream", "ordinarySourceIsCopiedAside", "hostFunctionsAreInOrder",
                                           "systemCallsShareAPage", "ownSignalHandlers", "timerSharesAPage",
                                           "threadsShareAPage"),
                         [](const auto &test) { return test.param; });

// gfx1100 does not mark a volatile store.
TEST_P(ValidProgram, EndsWithNoFinding) {
  for (const char *arch : {"gfx942", "gfx1100"}) expectClean(runScenario({GetParam()}, {"--arch", arch}));
  expectClean(runScenario({GetParam()}, {"--check", "bounds"}));
}

TEST(Order, AFindingNamesTheLineOfEachSide) {
  const std::string source = readFile(sourcePath("tests/host/runtime/order.hip"));
  auto lineOf = [&](const char *text) {
    return "order.hip:" + std::to_string(1 + std::ranges::count(source.substr(0, source.find(text)), '\n')) + "\n";
  };
  TemporaryDirectory folder;
  const ProcessResult result = runScenario({"readManaged"}, {"--findings", folder / "findings.json"});
  EXPECT_THAT(result.err, HasSubstr(lineOf("The first side") + "  the host reads it"));
  EXPECT_THAT(result.err, HasSubstr(lineOf("The second side")));
  EXPECT_THAT(readFile(folder / "findings.json"), HasSubstr(R"("stream": "the null stream")"));
}

TEST(Order, AllocationsMayOutnumberTheMappingsThatLinuxAllows) { expectClean(runScenario({"manyAllocations"})); }

TEST(Order, TheCheckCanBeLeftOut) { expectClean(runScenario({"twoStreams"}, {"--check", "bounds"})); }

TEST(Order, TheHostOfAnApuMayUseDeviceMemory) {
  const Command run{builtPath("bin/regwave"),
                    {"run", "--arch=gfx942", "--", builtPath("tests/order"), "hostUsesDeviceMemory"},
                    {{"REGWAVE_CARD", "MI300A"}}};
  expectClean(runCaptured(run));
}

TEST(Order, AProgramsOwnCrashStaysOne) { EXPECT_TRUE(ends(runScenario({"ownCrash"}), 139, "Segmentation fault")); }

TEST(Order, StartsUnderALimitOnTheAddressSpace) {
  expectClean(runCaptured({"prlimit",
                           {"--as=8192000000", builtPath("bin/regwave"), "run", "--check=all", "--",
                            builtPath("tests/order"), "readManaged", "repaired"}}));
}

} // namespace
} // namespace regwave::testing
