// Branches, waits, barriers, semaphores and clocks, and what may stand in an instruction's fields.
#include "simulator/decode/disassembler.h"
#include "tests/simulator/fixture.h"

#include <random>

namespace regwave::testing {
namespace {

TEST(Control, BranchesOnEachCondition) {
  for (const Target &target : everyTarget) {
    const std::array conditions = {"scc0", "scc1", "vccz", "vccnz", "execz", "execnz"};
    std::string body = "s_branch 1\ns_endpgm\n";
    for (unsigned i = 0; i < conditions.size(); ++i)
      body += std::string("s_cbranch_") + conditions[i] + " 1\ns_bitset0_b32 s4, " + std::to_string(i) + "\n";
    Bench bench(body, target);
    auto taken = [&](bool scc, u64 vcc, u64 exec) {
      bench.s(4) = 0b111111, bench.s(sgpr::Scc) = scc;
      bench.wave.setPair(sgpr::Vcc, vcc), bench.wave.setPair(sgpr::Exec, exec);
      bench.rewind(), bench.runNextCase();
      return bench.s(4);
    };
    EXPECT_EQ(taken(true, 0, 4), 0b100110u);
    EXPECT_EQ(taken(false, 4, 0), 0b011001u);
    EXPECT_EQ(taken(false, u64{1} << 40, u64{1} << 40), target.waveSize == 64 ? 0b101001u : 0b010101u);
  }
}

TEST(Control, CallsAndReturns) {
  Bench bench("s_getpc_b64 s[4:5]\ns_call_b64 s[6:7], 2\ns_setpc_b64 s[8:9]\ns_endpgm\ns_swappc_b64 s[8:9], s[6:7]");
  const u64 start = bench.wave.pc;
  bench.runNextCase();
  EXPECT_EQ(bench.wave.pair(4), start + 4);
  EXPECT_EQ(bench.wave.pair(6), start + 8);
  EXPECT_EQ(bench.wave.pair(8), start + 20);
  EXPECT_EQ(bench.wave.pc, start + 24);
}

TEST(Control, WaitsAndHintsChangeNoRegister) {
  const std::pair<const char *, std::string> hints[] = {
      {"gfx90a",
       "s_nop 3; s_setprio 1; s_wakeup; s_icache_inv; s_incperflevel 1; s_decperflevel 1; s_dcache_inv; "
       "s_dcache_inv_vol; s_dcache_wb; s_dcache_wb_vol; v_nop; v_clrexcp; ds_nop; s_waitcnt 0; s_ttracedata; s_trap 3; "
       "buffer_wbl2; buffer_invl2; buffer_wbinvl1; buffer_wbinvl1_vol; s_sleep 1; s_barrier; "
       "s_sendmsg sendmsg(MSG_INTERRUPT); s_setreg_b32 hwreg(HW_REG_TRAPSTS, 0, 5), s0"},
      {"gfx942", "buffer_inv sc1"},
      {"gfx1100",
       "s_clause 1; s_delay_alu 0; s_waitcnt_depctr 0; s_waitcnt_expcnt null, 0; s_waitcnt_vmcnt null, 0; "
       "s_waitcnt_vscnt null, 0; s_waitcnt_lgkmcnt null, 0; s_wait_idle; s_set_inst_prefetch_distance 1; s_gl1_inv; "
       "v_pipeflush; buffer_gl0_inv; buffer_gl1_inv; s_ttracedata_imm 1; s_wait_event 0; s_version 6; "
       "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"},
      {"gfx1201",
       "s_wait_alu 0; s_wait_loadcnt 0; s_wait_storecnt 0; s_wait_dscnt 0; s_wait_kmcnt 0; s_wait_expcnt 0; "
       "s_wait_samplecnt 0; s_wait_bvhcnt 0; s_wait_loadcnt_dscnt 0; s_wait_storecnt_dscnt 0; s_sleep_var s0; "
       "s_prefetch_inst s[0:1], 0, s2, 1; s_prefetch_inst_pc_rel 0, s2, 1; s_prefetch_data s[0:1], 0, s2, 1; "
       "s_prefetch_data_pc_rel 0, s2, 1; s_buffer_prefetch_data s[0:3], 0, s2, 1; global_inv; global_wb; "
       "global_wbinv; s_barrier_signal -1; s_barrier_wait -1; s_setreg_b32 hwreg(3, 0, 5), s0"}};
  for (auto [gpu, code] : hints) {
    std::ranges::replace(code, ';', '\n');
    Bench bench(code, {gpu});
    const Wave before = bench.wave;
    const std::vector<Row> rows(before.rows, before.rows + FirstAgpr);
    bench.runNextCase();
    EXPECT_EQ(bench.wave.sgprs, before.sgprs) << gpu;
    EXPECT_TRUE(std::equal(rows.begin(), rows.end(), bench.wave.rows)) << gpu;
  }
}

TEST(Control, ClocksRiseWithTheInstructionsExecuted) {
  const std::pair<const char *, const char *> clocks[] = {
      {"gfx942", "s_memtime s[4:5]"},
      {"gfx942", "s_memrealtime s[4:5]"},
      {"gfx1100", "s_sendmsg_rtn_b32 s4, sendmsg(MSG_RTN_GET_REALTIME)"},
      {"gfx1201", "s_sendmsg_rtn_b64 s[4:5], sendmsg(MSG_RTN_GET_REALTIME)"}};
  for (const auto &[gpu, code] : clocks) {
    Bench bench(code, {gpu});
    bench.runNextCase();
    const u32 earlier = bench.s(4);
    bench.wave.executed += 10;
    bench.rewind(), bench.runNextCase();
    EXPECT_GT(bench.s(4), earlier) << code;
  }
}

TEST(Control, TheFirstWaveToSignalEachBarrierIsTold) {
  const std::string round = "s_barrier_signal_isfirst -1\ns_cselect_b32 s6, 1, 0\nv_mov_b32 v2, s6\n"
                            "global_atomic_add_u32 v1, v2, s[4:5]\ns_barrier_wait -1\n";
  Device device(assemble("s_load_b64 s[4:5], s[0:1], 0\nv_mov_b32 v1, 0\n" + round + round, {"gfx1201"}));
  const std::span firstLanes = device.buffer<u32>(1);
  device.run(device.launchOf({3, 1, 1}, {128, 1, 1}, {firstLanes.data()}));
  EXPECT_EQ(firstLanes[0], 3u * 2 * 32);

  Bench bench("s_barrier_signal_isfirst -1\ns_get_barrier_state s4, -1", {"gfx1201"});
  bench.runNextCase();
  EXPECT_EQ(bench.s(4), 0x10021u) << "one signal of two members, and valid";
}

TEST(Control, SemaphoresAndTheGridBarrierHoldAWaveUntilReleased) {
  Bench bench(
      "ds_gws_init v2 offset:1 gds\nds_gws_sema_p offset:1 gds\nds_gws_sema_p offset:1 gds\nds_gws_barrier v2 "
      "gds\ns_endpgm\n"
      "ds_gws_sema_v gds\ns_endpgm\nds_gws_sema_v offset:1 gds\ns_endpgm\nds_gws_sema_br v2 offset:1 gds\ns_endpgm\n"
      "ds_gws_sema_release_all offset:1 gds");
  bench.v(2).fill(1), bench.s(sgpr::M0) = 0;
  const u64 start = bench.wave.pc, secondWait = start + 16, barrier = start + 24;
  // Another wave runs one of the later cases. The result is where the first then stops.
  auto stopAfter = [&](u64 otherStart) {
    bench.rewind();
    EXPECT_EQ(bench.runUntilBlocked(), secondWait);
    const Wave blocked = bench.wave;
    bench.wave.pc = otherStart, bench.wave.awaitedArrivals = 0;
    bench.runUntilBlocked();
    bench.wave = blocked;
    const u64 stop = bench.runUntilBlocked();
    bench.wave.awaitedArrivals = 0;
    return stop;
  };
  EXPECT_EQ(stopAfter(start + 36), secondWait) << "that is another semaphore";
  EXPECT_EQ(stopAfter(start + 48), barrier);
  EXPECT_EQ(stopAfter(start + 60), start + 36) << "the second arrival completes the barrier";
  EXPECT_EQ(stopAfter(start + 72), barrier);
}

TEST(Control, UnusedRegisterFieldsMayHoldAnything) {
  // ds_add_u32 v10, v1 with a destination of v2. Then a dual move of v0 with a second source of v2, beside an addition.
  Bench bench(".quad 0x0200010ad8000000\n.quad 0x02000300ca200500", {"gfx1100"});
  bench.v(0).fill(5), bench.v(1).fill(1), bench.v(10).fill(0);
  bench.runNextCase();
  EXPECT_EQ(bench.workgroup.lds[0], 32);
  EXPECT_EQ(bench.v(2)[0], 5u);
  EXPECT_EQ(bench.v(1)[0], 6u);
}

using Encoding = std::array<u32, 5>;

/// Most bits are zero, as in valid code. The opcode is random, or lies under one of the prefixes that have many.
Encoding randomEncoding(std::mt19937_64 &random) {
  Encoding words;
  for (u32 &word : words) {
    word = random();
    for (unsigned thinning = 1 + random() % 2; thinning > 0; --thinning) word &= random();
  }
  constexpr std::pair<u32, unsigned> Prefixes[] = {{0, 1}, {2, 2}, {3, 2}, {3, 2}, {0x3f, 7}, {0x17d, 9}, {0x1a7, 9}};
  const auto [prefix, length] = Prefixes[random() % std::size(Prefixes)];
  words[0] = prefix << (32 - length) | ((words[0] & 0xff) | (random() & ~0xffu)) << length >> length;
  if (random() % 2) words[1] |= 0x04020100;
  // gfx950's scales, which go before an MFMA.
  if (random() % 64 == 0) words = {0xd3ac0000, words[2], 0xd3ad0800 + (words[3] & 0x107ff), words[1]};
  return words;
}

/// Each crash that is known comes from one odd operand or select in an instruction that is otherwise sound.
Encoding withOddField(Encoding words, std::mt19937_64 &random) {
  constexpr unsigned Shifts[] = {0, 0, 8, 9, 16, 18, 24};
  constexpr u32 Values[] = {7, 125, 128, 233, 242, 249, 250, 255, 255, 257, 511};
  const unsigned shift = Shifts[random() % std::size(Shifts)];
  const u32 mask = random() % 2 ? 0xff : 0x1ff, value = random() % 4 ? Values[random() % std::size(Values)] : random();
  u32 &word = words[random() % 4 ? random() % 2 : random() % 4];
  word = (word & ~(mask << shift)) | (value & mask) << shift;
  return words;
}

TEST(Control, NoEncodingCrashesTheDisassembler) {
  std::mt19937_64 random(1);
  for (const Target &target : everyTarget) {
    const Disassembler disassembler(gpuNamed(target.gpu), target.waveSize);
    std::map<std::string, unsigned> mnemonics;
    unsigned refused = 0;
    auto read = [&](const Encoding &words) {
      const auto line = disassembler.readLeniently({reinterpret_cast<const char *>(words.data()), sizeof words});
      refused += !line;
      return line ? line->text.substr(0, line->text.find(' ')) : "";
    };
    for (unsigned turn = 0; turn < 20'000; ++turn) {
      const Encoding words = randomEncoding(random);
      if (const std::string mnemonic = read(words); !mnemonic.empty() && mnemonics[mnemonic]++ == 0)
        for (unsigned change = 0; change < 24; ++change) read(withOddField(words, random));
    }
    EXPECT_GT(mnemonics.size(), 500u) << target.name();
    EXPECT_GT(refused, 5000u) << target.name();
  }
}

} // namespace
} // namespace regwave::testing
