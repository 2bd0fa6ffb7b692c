// Loads, stores and atomics in each kind of memory.
#include "tests/simulator/fixture.h"

namespace regwave::testing {
namespace {

/// One lane runs the code. Its 8 bytes of memory start as `before`, v[2:3] as `data`, and v[4:5] as `second`.
struct Case {
  std::string code;
  u64 before, data, second;
  u64 after, result; ///< Of memory, and of v[0:1], which starts as zero.
};

/// The memory is at v[8:9], at s[8:9], in the buffer s[8:11], or at offset v6 of LDS or scratch.
void check(AddressSpace space, const std::vector<Case> &cases, const Target &target = {}) {
  std::string body;
  for (const Case &each : cases) body.append(each.code).append("\ns_endpgm\n");
  Bench bench(body, target);
  const std::span global = bench.device.buffer<u32>(2);
  u32 *lds = reinterpret_cast<u32 *>(bench.workgroup.lds.data());
  constexpr unsigned Lane = 33, Offset = 16;
  std::array<u32 *, 2> words = {&global[0], &global[1]};
  u64 flat = reinterpret_cast<u64>(global.data());
  if (space == AddressSpace::Lds) words = {&lds[4], &lds[5]}, flat = LdsAperture + Offset;
  if (space == AddressSpace::Scratch)
    words = {&bench.wave.scratch[4][Lane], &bench.wave.scratch[5][Lane]}, flat = ScratchAperture + Offset;
  for (const Case &each : cases) {
    *words[0] = each.before, *words[1] = each.before >> 32;
    const std::array<u64, 5> registers = {0, each.data, each.second, Offset, flat};
    for (unsigned i = 0; i < registers.size(); ++i) bench.setLane(2 * i, Lane, registers[i], true);
    bench.setBuffer(8, reinterpret_cast<void *>(flat), 8), bench.wave.setPair(sgpr::Exec, u64{1} << Lane);
    bench.runNextCase();
    EXPECT_EQ(*words[0] | u64{*words[1]} << 32, each.after) << each.code;
    EXPECT_EQ(bench.pairAt(0, Lane), each.result) << each.code;
  }
}

constexpr u64 Bytes = 0x8877665544f3f281;

/// "@" stands for the kind of instruction, and "$" for the operands around the data.
std::vector<Case> loadsAndStores(const std::string &kind, const std::string &load, const std::string &store) {
  std::vector<Case> cases = {{"@load_ubyte v0, $ offset:1", Bytes, 0, 0, Bytes, 0xf2},
                             {"@load_sbyte v0, $", Bytes, 0, 0, Bytes, 0xffffff81},
                             {"@load_sshort v0, $", Bytes, 0, 0, Bytes, 0xfffff281},
                             {"@load_ushort v0, $ offset:3", Bytes, 0, 0, Bytes, 0x5544},
                             {"@load_sbyte_d16_hi v0, $", Bytes, 0, 0, Bytes, 0xff810000},
                             {"@load_dword v0, $ offset:2", Bytes, 0, 0, Bytes, 0x665544f3},
                             {"@load_dwordx2 v[0:1], $", Bytes, 0, 0, Bytes, Bytes},
                             {"@store_byte $ offset:5", 0, 0x1234, 0, 0x340000000000, 0},
                             {"@store_short_d16_hi $ offset:3", 0, 0x12345678, 0, 0x1234000000, 0},
                             {"@store_dword $ offset:4", 1, Bytes, 0, Bytes << 32 | 1, 0}};
  for (Case &each : cases) {
    each.code.replace(each.code.find('$'), 1, each.code.starts_with("@load") ? load : store);
    each.code.replace(0, 1, kind);
  }
  return cases;
}

TEST(LoadsAndStores, InEveryAddressingMode) {
  check(AddressSpace::Global, loadsAndStores("global_", "v[8:9], off", "v[8:9], v2, off"));
  check(AddressSpace::Global, loadsAndStores("global_", "v7, s[8:9]", "v7, v2, s[8:9]"));
  check(AddressSpace::Global, loadsAndStores("buffer_", "v7, s[8:11], 0 offen", "v2, off, s[8:11], 0"));
  check(AddressSpace::Scratch, loadsAndStores("scratch_", "v6, off", "v6, v2, off"));
  for (AddressSpace space : {AddressSpace::Global, AddressSpace::Lds, AddressSpace::Scratch})
    check(space, loadsAndStores("flat_", "v[8:9]", "v[8:9], v2"));
}

TEST(LoadsAndStores, ABufferDropsWhatIsOutOfItsRange) {
  check(AddressSpace::Global,
        {{"v_mov_b32 v1, 9\nbuffer_load_dwordx2 v[0:1], off, s[8:11], 0 offset:4", Bytes, 0, 0, Bytes, Bytes >> 32},
         {"s_mov_b32 s11, 0\nbuffer_load_dword v0, off, s[8:11], 0", Bytes, 0, 0, Bytes, 0},
         {"buffer_store_dword v2, v6, s[8:11], 0 offen", 5, 1, 0, 5, 0},
         {"s_or_b32 s9, s9, 4 << 16\ns_mov_b32 s10, 2\nbuffer_load_dword v0, v2, s[8:11], 0 idxen\n"
          "buffer_load_dword v1, v3, s[8:11], 0 idxen",
          Bytes, 0x200000001, 0, Bytes, Bytes >> 32},
         {"s_buffer_load_dwordx2 s[12:13], s[8:11], 4\nv_mov_b64 v[0:1], s[12:13]", Bytes, 0, 0, Bytes, Bytes >> 32},
         {"s_mov_b32 m0, 8\nglobal_load_lds_dword v[8:9], off offset:4\nds_read_b32 v0, v7 offset:144", Bytes, 0, 0,
          Bytes, Bytes >> 32}});
}

TEST(LoadsAndStores, InLds) {
  check(AddressSpace::Lds,
        {{"ds_read_i8 v0, v6", Bytes, 0, 0, Bytes, 0xffffff81},
         {"ds_read_u16_d16_hi v0, v6 offset:2", Bytes, 0, 0, Bytes, 0x44f30000},
         {"ds_read2_b32 v[0:1], v7 offset0:5 offset1:4", Bytes, 0, 0, Bytes, Bytes << 32 | Bytes >> 32},
         {"v_mov_b32 v0, -240\nds_read2st64_b32 v[0:1], v0 offset0:1 offset1:1", 7, 0, 0, 7, 0x700000007},
         {"ds_write2_b32 v6, v2, v4 offset0:1", 0, 1, 2, 0x100000002, 0},
         {"ds_write_b8_d16_hi v6, v2 offset:1", 0, 0x123456, 0, 0x1200, 0}});
}

TEST(Atomics, InGlobalMemoryAndThroughFlatAddresses) {
  const u64 one = toBits(1.f), two = toBits(2.f), ones = 0xffffffff;
  const std::vector<Case> cases = {
      {"swap v0, v[8:9], v2", 5, 7, 0, 7, 5},
      {"cmpswap v0, v[8:9], v[2:3]", 5, 0x500000007, 0, 7, 5},
      {"cmpswap v0, v[8:9], v[2:3]", 5, 0x700000005, 0, 5, 5},
      {"cmpswap_x2 v[0:1], v[8:9], v[2:5]", Bytes, 1, Bytes, 1, Bytes},
      {"add_x2 v[0:1], v[8:9], v[2:3]", ones, 1, 0, ones + 1, ones},
      {"sub v0, v[8:9], v2", 0, 1, 0, ones, 0},
      {"smin v0, v[8:9], v2", 1, ones, 0, ones, 1},
      {"umin v0, v[8:9], v2", 1, ones, 0, 1, 1},
      {"smax v0, v[8:9], v2", ones, 1, 0, 1, ones},
      {"and v0, v[8:9], v2", 6, 3, 0, 2, 6},
      {"or v0, v[8:9], v2", 6, 3, 0, 7, 6},
      {"xor v0, v[8:9], v2", 6, 3, 0, 5, 6},
      {"inc v0, v[8:9], v2", 3, 3, 0, 0, 3},
      {"dec v0, v[8:9], v2", 0, 3, 0, 3, 0},
      {"dec v0, v[8:9], v2", 3, 3, 0, 2, 3},
      {"add_f32 v0, v[8:9], v2", one, one, 0, two, one},
      {"max_f64 v[0:1], v[8:9], v[2:3]", toBits(-3.), toBits(-2.), 0, toBits(-2.), toBits(-3.)},
      {"pk_add_f16 v0, v[8:9], v2", 0x3c004000, 0x3c003c00, 0, 0x40004200, 0x3c004000},
      {"pk_add_bf16 v0, v[8:9], v2", 0x3f804000, 0x3f803f80, 0, 0x40004040, 0x3f804000}};
  auto spelled = [&](const std::string &prefix, const std::string &suffix) {
    std::vector<Case> all = cases;
    for (Case &each : all) each.code.insert(0, prefix).append(suffix);
    return all;
  };
  check(AddressSpace::Global, spelled("global_atomic_", ", off sc0"));
  check(AddressSpace::Lds, spelled("flat_atomic_", " sc0"));
  check(AddressSpace::Global, {{"global_atomic_add v[8:9], v2, off", 1, 2, 0, 3, 0},
                               {"global_atomic_add_f32 v[8:9], v2, off", 1, 1, 0, 2, 0},
                               {"v_mov_b32 v0, 2\nbuffer_atomic_add v0, off, s[8:11], 0 sc0", 5, 0, 0, 7, 5}});
}

TEST(Atomics, InLds) {
  check(AddressSpace::Lds,
        {{"ds_cmpst_rtn_b32 v0, v6, v2, v4", 5, 5, 7, 7, 5},
         {"ds_cmpst_b64 v6, v[2:3], v[4:5]", 5, 7, 5, 5, 0},
         {"ds_rsub_rtn_u32 v0, v6, v2", 2, 7, 0, 5, 2},
         {"ds_mskor_b32 v6, v2, v4", 0xff, 0x0f, 0x100, 0x1f0, 0},
         {"ds_wrxchg_rtn_b64 v[0:1], v6, v[2:3]", Bytes, 1, 0, 1, Bytes},
         {"ds_max_i32 v6, v2", 0xffffffff, 1, 0, 1, 0},
         {"ds_min_f32 v6, v2", toBits(1.f), toBits(-2.f), 0, toBits(-2.f), 0},
         {"ds_wrxchg2_rtn_b32 v[0:1], v6, v2, v4", 5, 1, 2, 2, 0x500000005},
         {"ds_wrxchg2st64_rtn_b32 v[0:1], v6, v2, v4 offset0:1", 5, 1, 2, 2, 0x500000000},
         {"ds_wrxchg2_rtn_b64 v[0:3], v6, v[2:3], v[4:5] offset1:1", Bytes, 1, 2, 1, Bytes},
         {"ds_wrxchg2st64_rtn_b64 v[0:3], v6, v[2:3], v[4:5] offset0:1", Bytes, 1, 2, 2, 0},
         {"s_mov_b32 m0, 4\nds_write_addtid_b32 v2\ns_mov_b32 m0, 0\nds_read_addtid_b32 v0 offset:4", 0, 7, 0, 0, 7},
         {"s_mov_b32 m0, 12\ns_mov_b32 exec_lo, 6\nds_append v0 offset:4", 5, 0, 0, 8, 5},
         {"s_mov_b32 m0, 16\nds_consume v0", 5, 0, 0, 4, 5},
         {"ds_add_f32 v6, v2", 1, 1, 0, 2, 0},
         // From here on, denormals are flushed.
         {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 0\nds_add_f32 v6, v2", 1, 1, 0, 0, 0},
         {"ds_add_f64 v6, v[2:3]", 1, 1, 0, 2, 0},
         {"ds_max_f32 v6, v2", toBits(-1.f), 1, 0, 1, 0},
         {"ds_cmpst_f32 v6, v2, v4", 1, 2, toBits(1.f), toBits(1.f), 0}});
}

TEST(LoadsAndStores, OnOtherTargets) {
  const std::vector<Case> global = {
      {"v_mov_b32 v0, 5\nglobal_load_d16_hi_i8 v0, v[8:9], off", Bytes, 0, 0, Bytes, 0xff810005},
      {"global_store_d16_hi_b8 v7, v2, s[8:9] offset:1", 0, 0x120000, 0, 0x1200, 0},
      {"global_atomic_min_i64 v[8:9], v[2:3], off", 1, Bytes, 0, Bytes, 0},
      {"buffer_load_b64 v[0:1], v7, s[8:11], null offen offset:2", Bytes, 0, 0, Bytes, 0x665544f3},
      {"s_mov_b32 s12, 4\nbuffer_load_b64 v[0:1], v7, s[8:11], s12 offen", Bytes, 0, 0, Bytes, Bytes >> 32},
      {"v_mov_b32 v0, -1\nbuffer_load_d16_hi_b16 v0, v6, s[8:11], null offen", Bytes, 0, 0, Bytes, 0xffff},
      {"global_load_addtid_b32 v0, s[8:9] offset:-128", Bytes, 0, 0, Bytes, Bytes >> 32},
      {"global_store_addtid_b32 v2, s[8:9] offset:-132", 0, 7, 0, 7, 0}};
  const std::vector<Case> lds = {
      {"ds_cmpstore_rtn_b32 v0, v6, v2, v4", 5, 7, 5, 7, 5},
      {"s_mov_b32 m0, 0\nds_store_addtid_b32 v2 offset:4\nds_load_b32 v0, v7 offset:136", 0, 7, 0, 0, 7},
      {"s_mov_b32 m0, 8\nds_store_b32 v7, v2 offset:140\nds_load_addtid_b32 v0", 0, 7, 0, 0, 7},
      {"ds_storexchg_2addr_rtn_b32 v[0:1], v6, v2, v4 offset1:1", Bytes, 1, 2, 0x200000001, Bytes},
      {"ds_storexchg_2addr_stride64_rtn_b32 v[0:1], v6, v2, v4 offset1:3", 5, 1, 2, 1, 5},
      {"ds_storexchg_2addr_rtn_b64 v[0:3], v6, v[2:3], v[4:5] offset1:9", Bytes, 1, 2, 1, Bytes},
      {"ds_storexchg_2addr_stride64_rtn_b64 v[0:3], v6, v[2:3], v[4:5] offset0:1", Bytes, 1, 2, 2, 0},
      {"ds_storexchg_rtn_b32 v0, v6, v2", 5, 7, 0, 7, 5},
      {"ds_store_2addr_b32 v6, v2, v4 offset0:1", 0, 1, 2, 0x100000002, 0}};
  for (const char *gpu : {"gfx1100", "gfx1201"})
    check(AddressSpace::Global, global, {gpu, 64}), check(AddressSpace::Lds, lds, {gpu, 64});
  check(AddressSpace::Global,
        {{"global_atomic_sub_clamp_u32 v0, v[8:9], v2, off th:TH_ATOMIC_RETURN scope:SCOPE_DEV", 5, 7, 0, 0, 5},
         {"s_mov_b32 m0, 2\nglobal_load_block v[0:31], v[8:9], off", Bytes, 0, 0, Bytes, Bytes >> 32 << 32},
         {"s_mov_b32 m0, 3\nglobal_store_block v[8:9], v[2:33], off", 0, Bytes, 0, Bytes, 0},
         {"s_mov_b32 m0, 3\nscratch_store_block v6, v[2:33], off\ns_mov_b32 m0, 1\nscratch_load_block v[0:31], v6, off "
          "offset:4",
          0, Bytes, 0, 0, Bytes >> 32},
         {"s_load_i16 s12, s[8:9], 6\nv_mov_b32 v0, s12", Bytes, 0, 0, Bytes, 0xffff8877}},
        {"gfx1201", 64});
  check(AddressSpace::Global, {{"global_atomic_add_f32 v0, v[8:9], v2, off glc", 1, 1, 0, 0, 1}}, {"gfx90a"});
}

TEST(Atomics, LoseNoUpdateAcrossThreads) {
  Device device(assemble("s_load_dwordx2 s[4:5], s[0:1], 0\nv_mov_b32 v1, 0\nglobal_atomic_add v1, v0, s[4:5]"));
  const std::span sum = device.buffer<u32>(1);
  device.run(device.launchOf({3000, 1, 1}, {64, 1, 1}, {sum.data()}), {.threads = 4});
  EXPECT_EQ(sum[0], 3000u * (63 * 64 / 2));
}

TEST(LoadsAndStores, OneFlatAccessReachesAllThreeSpaces) {
  Bench bench("flat_store_dword v[2:3], v0");
  const std::span global = bench.device.buffer<u32>(1);
  bench.setLane(2, 1, reinterpret_cast<u64>(global.data()), true);
  bench.setLane(2, 2, LdsAperture + 8, true);
  bench.setLane(2, 3, ScratchAperture + 8, true);
  bench.wave.setPair(sgpr::Exec, 0b1110);
  bench.runNextCase();
  EXPECT_EQ(global[0], 1u);
  EXPECT_EQ(bench.workgroup.lds[8], 2);
  EXPECT_EQ(bench.wave.scratch[2][3], 3u);
}

} // namespace
} // namespace regwave::testing
