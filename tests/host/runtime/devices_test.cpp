// Runs the cases of devices.hip as a user would.
#include "tests/host/commands.h"

namespace regwave::testing {
namespace {

ProcessResult run(const Strings &arguments, const std::string &devices = "2",
                  const std::map<std::string, std::string> &environment = {}) {
  Strings words{"run", "--devices", devices, "--", builtPath("tests/devices")};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return runCaptured({builtPath("bin/regwave"), words, environment});
}

TEST(SeveralDevices, AKernelNeedsPeerAccessToAnothersMemory) {
  for (const char *name : {"peerNeverEnabled", "peerDisabled", "peerOfStream"}) {
    EXPECT_TRUE(ends(run({name}), 1, "to which this device has not been given access")) << name;
    EXPECT_TRUE(ends(run({name, "repaired"}), 0, "done")) << name;
  }
}

TEST(SeveralDevices, EachHasItsOwnVariables) { EXPECT_TRUE(ends(run({"ownVariables"}), 0, "done")); }
TEST(SeveralDevices, GridsWaitForEachOther) { EXPECT_TRUE(ends(run({"barrierAcrossDevices"}), 0, "done")); }
TEST(SeveralDevices, ThereAreAtMostSixteen) { EXPECT_TRUE(ends(run({"listBuses"}, "17"), 2, "at most 16")); }

TEST(SeveralDevices, VariablesChooseAndOrderThem) {
  const std::string hip = "HIP_VISIBLE_DEVICES", cuda = "CUDA_VISIBLE_DEVICES", rocr = "ROCR_VISIBLE_DEVICES";
  const std::pair<std::map<std::string, std::string>, std::string> cases[] = {
      {{}, "hipSuccess 03 13 23 (3)"},
      {{{hip, "2,0,2"}}, "hipSuccess 23 03 (2)"},
      {{{hip, "1,7,0"}}, "hipSuccess 13 (1)"},
      {{{cuda, "GPU-02"}}, "hipSuccess 23 (1)"},
      {{{hip, "0"}, {cuda, "1"}}, "hipSuccess 03 (1)"},
      {{{rocr, "1,2"}, {hip, "1"}}, "hipSuccess 23 (1)"},
      {{{hip, "-1"}}, "hipErrorNoDevice (0)"}};
  for (const auto &[environment, listed] : cases) EXPECT_TRUE(ends(run({"listBuses"}, "3", environment), 0, listed));
  EXPECT_TRUE(ends(run({"listBuses", "set by the program"}), 0, "hipSuccess 13 (1)"));
  EXPECT_TRUE(ends(run({"listBuses"}, "1", {{rocr, "3"}}), 0, "hipSuccess 03 (1)"));
}

TEST(Launch, EndsInAPartialWorkgroup) { EXPECT_TRUE(ends(run({"partialWorkgroup"}), 0, "done")); }

TEST(RefusedCall, FailsTheRunOnlyIfTheProgramDoesNotCope) {
  const std::tuple<std::string, int, std::string> cases[] = {
      {"launchIgnored", 2, "launch bound of 64"},
      {"launchCheckedLate", 2, "launch bound of 64"},
      {"launchInDestroyedStream", 2, "cannot launch addToVariable(int): hipErrorInvalidValue"},
      {"launchReturnsError", 2, "launch bound of 64"},
      {"unsupportedCall", 3, "hipIpcCloseMemHandle is not supported"},
      {"badModule", 2, "regwave: "}};
  for (const auto &[name, status, message] : cases) {
    EXPECT_TRUE(ends(run({name}), status, message)) << name;
    EXPECT_TRUE(ends(run({name, "repaired"}), 0, message)) << name;
  }
}

} // namespace
} // namespace regwave::testing
