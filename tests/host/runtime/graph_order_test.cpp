// Runs the cases of graphs.hip as a user would, with no option.
#include "tests/host/commands.h"

#include <algorithm>

namespace regwave::testing {
namespace {

ProcessResult runCase(const std::string &name) { return regwave({"run", "--", builtPath("tests/graphs"), name}); }

void expectFindingAndRepair(const std::string &name, const Strings &parts) {
  const ProcessResult result = runCase(name);
  EXPECT_EQ(result.out, "done\n");
  for (const std::string &part : parts) EXPECT_TRUE(ends(result, parts.front() != "done", part));
  EXPECT_TRUE(ends(regwave({"run", "--", builtPath("tests/graphs"), name, "repaired"}), 0, "done"));
}

TEST(GraphOrder, CaptureRefusesIllegalCallsAndTakesTheirTwins) {
  expectFindingAndRepair("callsDuringCapture", {"done"});
}

TEST(GraphOrder, NodesWithNoPathBetweenThemRace) {
  const std::string source = readFile(sourcePath("tests/host/runtime/graphs.hip"));
  const auto line = 1 + std::ranges::count(source.substr(0, source.find("The first side")), '\n');
  expectFindingAndRepair("missingEdge",
                         {"sync: ", "a fill writes it in branch 1 of a graph in stream 1",
                          "graphs.hip:" + std::to_string(line) + "\n", "in branch 2 of a graph in stream 1"});
}

TEST(GraphOrder, CapturedForksRace) { expectFindingAndRepair("capturedForkRaces", {"sync: ", "in branch 2 of"}); }

TEST(GraphOrder, ALinearGraphIsWorkOfItsStream) {
  expectFindingAndRepair("graphAgainstStream", {"sync: ", "a fill writes it in stream 1", "in stream 2"});
}

TEST(GraphOrder, AFreeNodeEndsItsMemory) {
  expectFindingAndRepair("useAfterGraphFrees", {"bounds: a copy of 4 bytes", "has been freed"});
}

TEST(GraphOrder, NodesCopyVariables) { EXPECT_TRUE(ends(runCase("variableNodes"), 0, "done")); }

} // namespace
} // namespace regwave::testing
