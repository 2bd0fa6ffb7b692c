// Each rule of `hazard` on CDNA, with its near misses. The counts are the manuals'.
#include "tests/simulator/checks/cases.h"

namespace regwave::testing {
namespace {

const std::vector<Target> cdna = {{"gfx90a"}, {"gfx942"}, {"gfx950"}};

/// Two instructions, and the wait states between them on gfx90a, gfx942 and gfx950.
struct Pair {
  static constexpr int Absent = -1;

  std::string first, second;
  std::array<int, 3> waitStates;
};

std::string nops(int count) {
  std::string text = ";";
  for (; count > 0; count -= 8) text += "s_nop " + std::to_string(std::min(count, 8) - 1) + ";";
  return text;
}

/// One wait state too few is a finding, and just enough is none.
void expectWaitStates(const std::vector<Pair> &pairs) {
  for (size_t target = 0; target < cdna.size(); ++target) {
    std::vector<Case> cases;
    for (const auto &[first, second, waitStates] : pairs) {
      const int needed = waitStates[target];
      if (needed == Pair::Absent) continue;
      cases.push_back({first + nops(needed) + second});
      if (needed)
        cases.push_back({first + nops(needed - 1) + second,
                         std::to_string(needed - 1) + " of " + std::to_string(needed) + " wait states"});
    }
    expectFindings(cdna[target], "hazard", cases);
  }
}

TEST(Hazard, CountsWaitStates) {
  const std::string cmpx = "v_cmpx_eq_u32 vcc, v0, v0", dpp = "v_mov_b32_dpp v3, v2 row_shr:1",
                    setMode = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0";
  const std::string wideStore = "global_store_dwordx3 v1, v[4:6], s[4:5]", dot = "v_dot2_f32_f16 v2, v0, v0, v2";
  const std::string descriptor = "s_mov_b32 s6, 0; s_mov_b32 s7, 0;";
  expectWaitStates({
      {setMode, "s_getreg_b32 s10, hwreg(HW_REG_MODE)", {2, 2, 2}},
      {setMode, setMode, {2, 2, 2}},
      {setMode, "s_getreg_b32 s10, hwreg(HW_REG_HW_ID)", {0, 0, 0}},
      {"s_mov_b32 m0, 0", "s_movrels_b32 s10, s4", {1, 1, 1}},
      {"s_mov_b32 m0, 0", "s_sendmsg sendmsg(MSG_INTERRUPT)", {1, 1, 1}},
      {"s_mov_b32 m0, 0", "global_load_lds_dword v1, s[4:5]", {Pair::Absent, 1, 1}},
      {"s_mov_b32 m0, 0", "ds_read_b32 v2, v1", {0, 0, 0}},
      {"v_readfirstlane_b32 s10, v0", "v_readlane_b32 s11, v0, s10", {4, 4, 4}},
      {"v_readfirstlane_b32 s10, v0", "v_writelane_b32 v2, 0, s10", {4, 4, 4}},
      {"s_mov_b32 s10, 0", "v_readlane_b32 s11, v0, s10", {0, 0, 0}},
      {"v_div_scale_f32 v2, vcc, v0, v0, v0", "v_div_fmas_f32 v3, v0, v0, v0", {4, 4, 4}},
      {"v_div_scale_f32 v2, s[10:11], v0, v0, v0", "v_div_fmas_f32 v3, v0, v0, v0", {0, 0, 0}},
      {"v_mov_b32 v2, s4; s_nop 0; v_readfirstlane_b32 s4, v2", "global_load_dword v2, v1, s[4:5]", {5, 5, 5}},
      {"v_readfirstlane_b32 s10, v0", "global_load_dword v2, v1, s[4:5]", {0, 0, 0}},
      {"v_mov_b32 v2, 0", dpp, {2, 2, 2}},
      {"v_mov_b32 v3, 0", dpp, {0, 0, 0}},
      {cmpx, dpp, {5, 5, 5}},
      {"s_mov_b64 exec, -1", dpp, {0, 0, 0}},
      {wideStore, "v_mov_b32 v6, 0", {1, 2, 2}},
      {wideStore, "v_mov_b32 v1, 0", {0, 0, 0}},
      {"global_store_dwordx2 v1, v[4:5], s[4:5]", "v_mov_b32 v4, 0", {0, 0, 0}},
      {descriptor + "buffer_store_dwordx4 v[4:7], off, s[4:7], 0", "v_mov_b32 v4, 0", {1, 2, 2}},
      {descriptor + "buffer_store_dwordx4 v[4:7], off, s[4:7], s6", "v_mov_b32 v4, 0", {0, 1, 1}},
      {descriptor + "buffer_store_dwordx2 v[4:5], off, s[4:7], s6", "v_mov_b32 v4, 0", {0, 0, 0}},
      {"v_readfirstlane_b32 s10, v0", "v_add_u32 v2, s10, v0", {0, 2, 2}},
      {"v_cmp_eq_u32 vcc, v0, v1", "v_cndmask_b32 v2, v0, v1, vcc", {0, 2, 2}},
      {"v_add_co_u32 v2, vcc, v0, v1", "v_addc_co_u32 v3, vcc, v0, v1, vcc", {0, 0, 0}},
      {"v_readfirstlane_b32 s10, v0", "s_mov_b32 s11, s10", {0, 0, 0}},
      {cmpx, "v_mov_b32 v2, exec_lo", {0, 2, 2}},
      {cmpx, "v_readfirstlane_b32 s10, v0", {0, 4, 4}},
      {cmpx, "v_mov_b32 v2, 0", {0, 0, 0}},
      {"v_mov_b32 v2, 0", "v_readlane_b32 s10, v2, 3", {0, 1, 1}},
      {"v_mov_b32_sdwa v2, v0 dst_sel:WORD_1", "v_mov_b32 v3, v2", {0, 1, 1}},
      {"v_mov_b32_sdwa v2, v0 dst_sel:WORD_1", "v_mov_b32 v2, 0", {0, 1, 1}},
      {"v_cvt_scalef32_sr_pk_fp4_f16 v2, v0, v0, v0", "v_mov_b32 v3, v2", {Pair::Absent, Pair::Absent, 1}},
      {"v_cvt_scalef32_pk_fp4_f32 v2, v0, v0, v0", "v_mov_b32 v3, v2", {Pair::Absent, Pair::Absent, 0}},
      {"v_rcp_f32 v2, v0", "v_fma_mixhi_f16 v2, v0, v0, v0", {0, 1, 1}},
      {"v_mov_b32_sdwa v2, v0 src0_sel:WORD_1", "v_mov_b32 v3, v2", {0, 0, 0}},
      {"v_add_i16 v2, v0, v0 op_sel:[0,0,1]", "v_mov_b32 v3, v2", {0, 1, 1}},
      {"v_add_i16 v2, v0, v0 op_sel:[0,1,0]", "v_mov_b32 v3, v2", {0, 0, 0}},
      {"v_rcp_f32 v2, v0", "v_add_f32 v3, v2, v2", {0, 1, 1}},
      {"v_rcp_f32 v2, v0", "v_exp_f32 v3, v2", {0, 0, 0}},
      {cmpx, "v_permlane32_swap_b32 v2, v3", {Pair::Absent, Pair::Absent, 4}},
      {"v_mov_b32 v3, 0", "v_permlane32_swap_b32 v2, v3", {Pair::Absent, Pair::Absent, 2}},
      {dot, dot, {0, 0, 0}},
      {dot, "v_dot2_f32_f16 v3, v2, v0, v3", {3, 3, 3}},
      {dot, "v_dot4_u32_u8 v3, v0, v0, v2", {3, 3, 3}},
      {dot, "v_mov_b32 v2, 0", {3, 3, 3}},
      {dot, "v_mfma_f32_16x16x4f32 v[8:11], v2, v0, 0", {3, 3, 3}},
      {dot, "ds_write_b32 v1, v2", {3, 3, 3}},
  });
}

TEST(Hazard, CountsWaitStatesAroundMatrixInstructions) {
  // By their passes on gfx90a, gfx942 and gfx950.
  auto xdl2 = [](const char *d, const char *c) {
    return std::string("v_mfma_f32_4x4x4f16 ") + d + ", v[2:3], v[2:3], " + c;
  };
  auto xdl844 = [](const char *d, const char *c, const char *a = "v[2:3]") {
    return std::string("v_mfma_f32_16x16x16f16 ") + d + ", " + a + ", v[2:3], " + c;
  };
  auto single8 = [](const char *d, const char *c, const char *a = "v2") {
    return std::string("v_mfma_f32_16x16x4f32 ") + d + ", " + a + ", v2, " + c;
  };
  auto largeDouble = [](const char *d, const char *c) {
    return std::string("v_mfma_f64_16x16x4f64 ") + d + ", v[2:3], v[2:3], " + c;
  };
  const std::string xdl16 = "v_mfma_f32_32x32x4f16 v[8:39], v[2:3], v[2:3], 0",
                    smallDouble = "v_mfma_f64_4x4x4f64 v[8:9], v[2:3], v[2:3], v[8:9]";
  const char *d = "v[8:11]", *shifted = "v[10:13]", *apart = "v[40:43]";
  const std::string read = "v_mov_b32 v4, v9", write = "v_mov_b32 v9, 0", storeIt = "ds_write_b32 v1, v9",
                    loadIt = "ds_read_b32 v9, v1";
  const std::string indexedRead = "s_set_gpr_idx_on s10, gpr_idx(SRC0); v_mov_b32 v4, v0; s_set_gpr_idx_off";
  expectWaitStates({
      {"v_mov_b32 v2, 0", xdl844(d, "0"), {2, 2, 2}},
      {"v_accvgpr_write_b32 a1, 0", xdl844("a[0:3]", "a[0:3]"), {2, 2, 2}},
      {"v_mov_b32 v4, 0", xdl844(d, "0"), {0, 0, 0}},
      {"v_cmpx_eq_u32 vcc, v0, v0", xdl844(d, "0"), {4, 4, 4}},
      {xdl844(d, d), xdl844(d, d), {0, 0, 0}},
      {xdl844(d, d), xdl2(d, d), {8, 5, 6}},
      {xdl844(d, "0"), loadIt, {11, 7, 8}},
      {xdl844(apart, d), loadIt, {7, 3, 3}},
      {xdl2(d, d), xdl2(d, d), {0, 2, 2}},
      {xdl844(d, "0"), xdl844(apart, shifted), {8, 5, 6}},
      {xdl2(d, "0"), xdl2(apart, shifted), {2, 3, 4}},
      {xdl844(d, "0"), single8(apart, shifted), {8, 5, 6}},
      {xdl844(d, "0"), largeDouble("v[40:47]", "v[10:17]"), {9, 5, 6}},
      {single8(d, "0"), single8(apart, shifted), {8, 8, 8}},
      {xdl844(d, "0"), xdl844(apart, "0", "v[8:9]"), {11, 7, 8}},
      {single8(d, "0"), single8(apart, "0", "v8"), {11, 10, 10}},
      {xdl844(d, "0"), xdl844(apart, apart), {0, 0, 0}},
      {xdl2(d, "0"), read, {5, 5, 5}},
      {xdl844(d, "0"), read, {11, 7, 8}},
      {xdl844(d, "0"), write, {11, 7, 8}},
      {xdl844(d, "0"), storeIt, {11, 7, 8}},
      {xdl844("a[0:3]", "0"), "v_accvgpr_read_b32 v4, a3", {11, 7, 8}},
      {xdl844("a[8:11]", "0"), read, {0, 0, 0}},
      {xdl16, read, {19, 19, 20}},
      {single8(d, "0"), read, {11, 10, 10}},
      {single8(d, "0"), write, {11, 10, 10}},
      {xdl844(apart, d), write, {7, 3, 3}},
      {xdl844(apart, "0"), "v_mov_b32 v2, 0", {0, 0, 0}},
      {largeDouble("v[8:15]", "0"), largeDouble("v[8:15]", "v[8:15]"), {0, 0, 0}},
      {largeDouble("v[8:15]", "0"), largeDouble("v[40:47]", "v[10:17]"), {9, 9, 17}},
      {largeDouble("v[8:15]", "0"), xdl844(apart, shifted), {0, 0, 0}},
      {largeDouble("v[8:15]", "0"), xdl844(apart, "0", "v[8:9]"), {11, 11, 19}},
      {largeDouble("v[8:15]", "0"), read, {11, 11, 19}},
      {largeDouble("v[8:15]", "0"), write, {11, 11, 19}},
      {largeDouble("v[8:15]", "0"), loadIt, {11, 11, 11}},
      {smallDouble, "v_fma_f64 v[4:5], v[6:7], v[6:7], v[6:7]", {2, 2, 2}},
      {smallDouble, "v_add_f64 v[4:5], v[6:7], v[6:7]", {0, 0, 0}},
      {largeDouble("v[8:15]", "0"), storeIt, {18, 18, 18}},
      {smallDouble, smallDouble, {4, 4, 4}},
      {smallDouble, read, {6, 6, 6}},
      {smallDouble, storeIt, {9, 9, 9}},
      {xdl844(d, "0"), "v_smfmac_f32_16x16x32_f16 v[40:43], v[2:3], v[4:7], v9", {Pair::Absent, 7, 8}},
      {xdl844(d, "0"), "v_smfmac_f32_16x16x32_f16 v[8:11], v[2:3], v[4:7], v0", {Pair::Absent, 5, 6}},
      {"v_mfma_f32_16x16x32_f16 v[8:11], v[4:7], v[4:7], 0", xdl844(d, d), {Pair::Absent, Pair::Absent, 6}},
      {"v_mfma_f32_16x16x128_f8f6f4 v[8:11], v[16:23], v[16:23], 0",
       "v_mfma_scale_f32_16x16x128_f8f6f4 v[8:11], v[16:23], v[16:23], v[8:11], v2, v2",
       {Pair::Absent, Pair::Absent, 0}},
  });
  expectFindings({"gfx942"}, "hazard",
                 {{"s_mov_b32 s10, 9;" + xdl844(d, "0") + ";" + indexedRead, "an MFMA's result is read (v9): 1 of 7"},
                  {"s_mov_b32 s10, 7;" + xdl844(d, "0") + ";" + indexedRead},
                  // The nearer MFMA is done, and the longer one before it is not.
                  {xdl16 + ";" + xdl2(apart, "0") + nops(5) + "v_add_f32 v4, v9, v40", "6 of 19"}});
  const std::string data = "v_mov_b32 v4, 0;", stored = "; ds_write_b32 v1, v4";
  expectFindings({"gfx90a"}, "hazard",
                 {{data + smallDouble + stored, "an f64 MFMA follows, then a memory instruction reads it (v4): 1 of 2"},
                  {data + smallDouble + nops(1) + stored},
                  {data + xdl2(d, d) + stored},
                  {data + stored}});
  expectFindings({"gfx942"}, "hazard", {{data + smallDouble + stored}});
}

TEST(Hazard, AScalarClauseMustBeRepeatable) {
  const std::string first = "s_load_dword s10, s[4:5], 0;", second = "s_load_dwordx2 s[4:5], s[4:5], 8";
  expectFindings(
      {"gfx942"}, "hazard",
      {{first + second, "overwrites its own address (s[4:5])"}, {first + "s_nop 0;" + second}, {first + first}});
}

TEST(Hazard, AVectorClauseMustBeRepeatable) {
  const std::string load = "global_load_dword v2, v1, s[4:5];", intoAddress = "global_load_dword v1, v3, s[4:5]";
  const std::string zero = "v_mov_b32 v3, 0;", store = "global_store_dword v1, v0, s[4:5]";
  expectFindings({"gfx942"}, "hazard",
                 {{zero + load + intoAddress, "overwrites its own address or data (v1)"},
                  {zero + load + "s_nop 0;" + intoAddress},
                  {zero + load + "s_load_dword s10, s[4:5], 0;" + intoAddress},
                  {zero + store + ";" + intoAddress},
                  {"global_load_dword v1, v1, s[4:5]"},
                  {load + store, "stores to memory that it has loaded"},
                  {load + "s_nop 0;" + store},
                  {load + store + " offset:256"}});
}

TEST(Hazard, Gfx90aMustNotShiftByItsLastVgpr) {
  const std::string shift = "v_lshlrev_b64 v[2:3], v255, v[2:3]";
  expectFindings({"gfx90a"}, "hazard",
                 {{shift, "takes its amount from the wave's last VGPR"},
                  {"v_ashrrev_i64 v[2:3], v255, 1", "last VGPR"},
                  {"v_lshlrev_b64 v[2:3], v247, v[2:3]"},
                  {"v_lshlrev_b64 v[2:3], 1, v[254:255]"},
                  {"v_lshlrev_b32 v2, v255, v2"}});
  expectFindings({"gfx942"}, "hazard", {{shift}});
}

TEST(Hazard, SomeReversedOpcodesMustNotUseDpp) {
  const std::string operands = " v2, v0, v0 row_shr:1", finding = "applies DPP to the second source";
  expectFindings({"gfx942"}, "hazard",
                 {{"v_subrev_u32_dpp" + operands, finding},
                  {"v_lshlrev_b32_dpp" + operands, finding},
                  {"v_subrev_f32_dpp" + operands},
                  {"v_sub_u32_dpp" + operands},
                  {"v_subrev_u32 v2, v0, v0"}});
  expectFindings({"gfx1201"}, "hazard",
                 {{"v_subrev_nc_u32_dpp" + operands, finding}, {"v_lshlrev_b32_dpp" + operands}});
}

TEST(Hazard, OnlyTransposingLoadsNeedEveryLane) {
  const std::string some = "s_mov_b32 exec_lo, 15; v_lshlrev_b32 v1, 3, v0;", load = "ds_read_b64_tr_b16 v[2:3], v1";
  expectFindings({"gfx950"}, "hazard",
                 {{some + "v_mfma_f32_16x16x4f32 v[8:11], v2, v2, 0"}, {load}, {"s_mov_b64 exec, 0;" + load}});
  // What such a load does is undefined, so the launch stops there.
  for (const auto &[gpu, body] : {std::pair{"gfx950", load}, {"gfx1201", "global_load_tr_b64 v[2:3], v1, s[0:1]"}}) {
    Device device(assemble("s_mov_b32 exec_lo, 15\n" + body, {gpu}));
    Checks checks({.hazard = true});
    EXPECT_ANY_THROW(device.run(device.launchOf({1, 1, 1}, {64, 1, 1}), {.threads = 1}, {&checks}));
    ASSERT_EQ(checks.findings().size(), 1u);
    EXPECT_EQ(checks.findings()[0].message, "a transposing matrix load needs every lane of EXEC");
  }
}

} // namespace
} // namespace regwave::testing
