// The counters, and the properties that the timing model must have.
#include "tests/simulator/fixture.h"

#include "simulator/observers/approximations.h"
#include "simulator/observers/counters.h"
#include "simulator/observers/timing.h"

namespace regwave::testing {
namespace {

TEST(Counters, CountInstructionsForEachWaveAndBytesForEachLane) {
  Device device(assemble(R"(
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_mov_b32 v1, 0
    global_load_dwordx2 v[2:3], v1, s[4:5]
    scratch_store_dword off, v0, off
    ds_read_u8 v2, v1
    v_accvgpr_write_b32 a0, 0
    v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v0, 0)"));
  Counters counters;
  device.run(device.launchOf({5, 1, 1}, {100, 1, 1}, {device.buffer<u64>(1).data()}), {.threads = 2}, {&counters});
  const Counts &counts = counters.counts;
  EXPECT_EQ(counts.waves, 10u);
  EXPECT_EQ(counts.instructions, 80u);
  EXPECT_EQ(counts.matrixInstructions, 10u);
  EXPECT_EQ(counts.agprCopies, 10u);
  EXPECT_EQ(counts.globalBytes, 500u * 8 + 10 * 8);
  EXPECT_EQ(counts.scratchBytes, 500u * 4);
  EXPECT_EQ(counts.ldsBytes, 500u);
}

TEST(Approximations, AreListedByMnemonic) {
  Device device(
      assemble("v_add_f32 v1, v0, v0\nv_exp_f32 v1, v1\nv_exp_f32_e64 v1, -v1\ns_getreg_b32 s4, hwreg(HW_REG_MODE)"));
  Approximations approximations;
  device.run(device.launchOf({3, 1, 1}, {64, 1, 1}), {}, {&approximations});
  EXPECT_EQ(approximations.executed, (std::map<std::string, uint64_t>{{"v_exp_f32", 6}}));
}

constexpr unsigned ComputeUnits = 304;

/// Cycles at 2.1 GHz beyond those of an empty kernel, for single-wave workgroups.
double modelledCycles(const std::string &body, unsigned workgroups = 1, unsigned vgprs = 8, unsigned threads = 2) {
  auto seconds = [&](const std::string &code, unsigned count) {
    Device device(
        assemble("s_load_dwordx2 s[4:5], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v1, 0\n" + code, {}, vgprs));
    const Launch launch = device.launchOf({count, 1, 1}, {64, 1, 1}, {device.buffer<char>(1 << 16).data()});
    TimingModel model(launch);
    device.run(launch, {.threads = threads}, {&model});
    return model.modelledSeconds();
  };
  return (seconds(body, workgroups) - seconds("", 1)) * 2.1e9;
}

std::string repeated(unsigned count, const std::string &code) {
  return ".rept " + std::to_string(count) + "\n" + code + "\n.endr\n";
}
const std::string missingLoad = "v_add_u32 v1, 128, v1\nglobal_load_dword v2, v1, s[4:5]\n",
                  waitForLoads = "s_waitcnt vmcnt(0)\n";

TEST(TimingModel, ChargesEachInstructionItsIssueRate) {
  EXPECT_NEAR(modelledCycles(repeated(100, "v_add_f32 v2, v2, v2")), 400, 1);
  EXPECT_NEAR(modelledCycles(repeated(100, "v_exp_f32 v2, v2")), 1600, 1);
  // Eight waves share each SIMD's vector unit.
  EXPECT_NEAR(modelledCycles(repeated(100, "v_add_f32 v2, v2, v2"), 32 * ComputeUnits), 3200, 100);
}

TEST(TimingModel, OverlapsLoadsUntilTheyAreAwaited) {
  EXPECT_NEAR(modelledCycles(repeated(10, missingLoad + waitForLoads)), 6000, 200);
  EXPECT_NEAR(modelledCycles(repeated(10, missingLoad) + waitForLoads), 600, 100);
  EXPECT_NEAR(modelledCycles(repeated(10, "global_load_dword v2, v1, s[4:5]\n" + waitForLoads)), 600 + 9 * 125, 200);
}

TEST(TimingModel, HidesLatencyBehindResidentWaves) {
  const std::string chase = repeated(10, missingLoad + waitForLoads);
  const double eightWaves = modelledCycles(chase, 32 * ComputeUnits, 64);
  EXPECT_NEAR(modelledCycles(chase, 32 * ComputeUnits, 256) / eightWaves, 4, 0.1);
  EXPECT_EQ(modelledCycles(chase, 32 * ComputeUnits, 64, 1), eightWaves);
}

} // namespace
} // namespace regwave::testing
