// The counters, and the list of approximate instructions.
#include "tests/simulator/fixture.h"

#include "simulator/observers/approximations.h"
#include "simulator/observers/counters.h"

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

} // namespace
} // namespace regwave::testing
