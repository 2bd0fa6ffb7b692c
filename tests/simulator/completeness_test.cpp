// When all of this program's tests have run, every instruction that the simulator has must have run in one of them.
#include "tests/simulator/fixture.h"
#include "tests/simulator/rules.h"

namespace regwave::testing {
namespace {

class EveryInstructionHasACase : public ::testing::Environment {
  void TearDown() override {
    const auto *tests = ::testing::UnitTest::GetInstance();
    if (tests->test_to_run_count() != tests->total_test_count()) return;
    std::set<std::string> untested;
    for (const char *gpu : EveryArchitecture)
      for (const std::string &mnemonic : implemented(gpu))
        if (!Bench::executedMnemonics().contains(mnemonic)) untested.insert(mnemonic);
    std::string names;
    for (const std::string &mnemonic : untested) names += " " + mnemonic;
    EXPECT_TRUE(untested.empty()) << "no test executes" << names;
  }
};

const auto *const registered = ::testing::AddGlobalTestEnvironment(new EveryInstructionHasACase);

} // namespace
} // namespace regwave::testing
