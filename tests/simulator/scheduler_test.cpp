// Launches that wait for something outside themselves, and the limit on resident workgroups.
#include "tests/simulator/fixture.h"

namespace regwave::testing {
namespace {

/// Adds 1 to word 1, and then runs `loop` until word 0 is at least `goal`.
std::string waitingKernel(const std::string &loop, const std::string &polled = "0", const std::string &goal = "1") {
  return assemble(R"(
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_mov_b32 v1, 1
    global_atomic_add v0, v1, s[4:5] offset:4
  wait:
    )" + loop + R"(
    global_load_dword v2, v0, s[4:5] offset:)" +
                  polled + R"( sc0 sc1
    v_cmp_gt_u32 vcc, )" +
                  goal + R"(, v2
    s_cbranch_vccnz wait)");
}

TEST(Execution, ReturnsWhileItWaitsForTheHostAndThenGoesOn) {
  for (const char *loop : {"", "s_sleep 1", "v_add_u32 v3, 1, v3"})
    for (const unsigned threads : {1, 2}) {
      Device device(waitingKernel(loop));
      auto *words = static_cast<u32 *>(device.memory.allocate(8, RegionKind::PinnedHost, 0, HostView::Watched));
      const Launch launch = device.launchOf({5, 1, 1}, {1, 1, 1}, {words});
      Execution execution(device.memory, launch, {.threads = threads});
      EXPECT_FALSE(execution.advance()) << loop;
      EXPECT_FALSE(execution.advance()) << loop;
      EXPECT_EQ(words[1], 5u);
      words[0] = 1;
      EXPECT_TRUE(execution.advance()) << loop;
    }
}

TEST(Execution, DoesNotReturnFromALoopThatOnlySleeps) {
  Device device(assemble("s_mov_b32 s6, 1000\nagain: s_sleep 1\ns_sub_u32 s6, s6, 1\ns_cbranch_scc0 again"));
  const Launch launch = device.launchOf({3, 1, 1}, {1, 1, 1});
  EXPECT_TRUE(Execution(device.memory, launch, {}).advance());
}

TEST(Execution, ADelayOnTheClockTakesFewInstructions) {
  Device device(assemble(R"(
    s_load_dwordx2 s[4:5], s[0:1], 0
  again:
    s_memtime s[6:7]
    s_waitcnt 0
    .rept 100
    s_nop 0
    .endr
    s_and_b32 s6, s6, 0xff000000
    s_cmp_lt_u32 s6, 1000000000
    s_cbranch_scc1 again
    v_mov_b32 v1, s6
    global_store_dword v0, v1, s[4:5])"));
  const std::span end = device.buffer<u32>(1);
  device.run(device.launchOf({1, 1, 1}, {1, 1, 1}, {end.data()}), {.maxInstructions = 400'000});
  EXPECT_NEAR(end[0], 1.01e9, 1e7);
}

TEST(Execution, OnlyResidentWorkgroupsCanWaitForEachOther) {
  Device device(waitingKernel("s_sleep 1", "4", "40"));
  for (const unsigned threads : {1, 2})
    for (const u64 resident : {39, 40}) {
      const std::span words = device.buffer<u32>(2);
      const Launch launch = device.launchOf({40, 1, 1}, {1, 1, 1}, {words.data()});
      Execution execution(device.memory, launch, {.threads = threads, .residentWorkgroups = resident});
      EXPECT_EQ(execution.advance(), resident == 40);
      EXPECT_EQ(words[1], resident);
      EXPECT_EQ(execution.unstartedWorkgroups(), 40 - resident);
    }
}

} // namespace
} // namespace regwave::testing
