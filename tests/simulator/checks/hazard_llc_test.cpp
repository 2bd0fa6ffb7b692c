// The `hazard` check against llc: every pair of kinds of instruction on CDNA, and the sequences of RDNA's errata.
#include "tests/simulator/checks/llc_comparison.h"

#include "llvm/Support/FormatVariadic.h"

namespace regwave::testing {
namespace {

const std::vector<Target> cdna = {{"gfx90a"}, {"gfx942"}, {"gfx950"}};
const std::vector<Target> rdna = {{"gfx1100"}, {"gfx1100", 64}, {"gfx1200"}, {"gfx1201", 64}};

/// {0}, {1} and {2} are the first registers of its result, its source and its accumulator or address.
struct Kind {
  const char *name, *code;
  std::string_view gpus = "gfx90a gfx942 gfx950";
};

// clang-format off
constexpr Kind Kinds[] = {
  {"add", "v{0} = V_ADD_F32_e32 v{1}, v{1}"},
  {"exp", "v{0} = V_EXP_F32_e32 v{1}"},
  {"rcp64", "v{0}:2 = V_RCP_F64_e32 v{1}:2"},
  {"fma64", "v{0}:2 = V_FMA_F64_e64 0, v{1}:2, 0, v{1}:2, 0, v{2}:2, 0, 0"},
  {"packed", "v{0} = V_PK_ADD_F16 8, v{1}, 8, v{1}, 0, 0, 0, 0, 0"},
  {"dpp", "v{0} = V_MOV_B32_dpp v{0}, v{1}, 1, 15, 15, 0"},
  {"sdwa", "v{0} = V_MOV_B32_sdwa 0, v{1}, 0, 5, 0, 6"},
  {"opsel", "v{0} = V_MAD_U16_gfx9_e64 8, v{1}, 0, v{1}, 0, v{2}, 0, 0"},
  {"mixhi", "v{0} = V_FMA_MIXHI_F16 0, v{1}, 0, v{1}, 0, v{2}, 0, v{0}, 0, 0"},
  {"mixlo", "v{0} = V_FMA_MIXLO_F16 0, v{1}, 0, v{1}, 0, v{2}, 0, v{0}, 0, 0"},
  {"dot", "v{0} = V_DOT4_I32_I8 8, v{1}, 8, v{1}, 8, v{2}, 0, 0, 0"},
  {"dotc", "v{0} = V_DOT2C_F32_F16_e32 v{1}, v{1}, v{0}"},
  {"readlane", "s20 = V_READFIRSTLANE_B32 v{1}"},
  {"load", "v{0} = GLOBAL_LOAD_DWORD v{1}:2, 0, 0"},
  {"store4", "GLOBAL_STORE_DWORDX4 v{2}:2, v{1}:4, 0, 0"},
  {"bufferstore4", "BUFFER_STORE_DWORDX4_OFFEN v{1}:4, v{2}, s0:4, s4, 0, 0, 0"},
  {"dsread", "v{0} = DS_READ_B32_gfx9 v{1}, 0, 0"},
  {"mfma_f16x16", "v{0}:4 = V_MFMA_F32_16X16X16F16_vgprcd_e64 v{1}:2, v{1}:2, v{2}:4, 0, 0, 0"},
  {"mfma_f16x32", "v{0}:16 = V_MFMA_F32_32X32X8F16_vgprcd_e64 v{1}:2, v{1}:2, v{2}:16, 0, 0, 0"},
  {"mfma_f16x32x4", "v{0}:32 = V_MFMA_F32_32X32X4F16_vgprcd_e64 v{1}:2, v{1}:2, v{2}:32, 0, 0, 0"},
  {"mfma_f16x4", "v{0}:4 = V_MFMA_F32_4X4X4F16_vgprcd_e64 v{1}:2, v{1}:2, v{2}:4, 0, 0, 0"},
  {"mfma_f32x4", "v{0}:4 = V_MFMA_F32_4X4X1F32_vgprcd_e64 v{1}, v{1}, v{2}:4, 0, 0, 0"},
  {"mfma_f32x16", "v{0}:4 = V_MFMA_F32_16X16X4F32_vgprcd_e64 v{1}, v{1}, v{2}:4, 0, 0, 0"},
  {"mfma_f64x4", "v{0}:2 = V_MFMA_F64_4X4X4F64_vgprcd_e64 v{1}:2, v{1}:2, v{2}:2, 0, 0, 0"},
  {"mfma_f64x16", "v{0}:8 = V_MFMA_F64_16X16X4F64_vgprcd_e64 v{1}:2, v{1}:2, v{2}:8, 0, 0, 0"},
  {"mfma_sparse", "v{0}:4 = V_SMFMAC_F32_16X16X32_F16_e64 v{1}:2, v{1}:4, v{2}, 0, 0, v{0}:4", "gfx942 gfx950"},
  {"pkfp8hi", "v{0} = V_CVT_PK_FP8_F32_e64 8, v{1}, 0, v{1}, v{0}, 0", "gfx942 gfx950"},
  {"srfp8", "v{0} = V_CVT_SR_FP8_F32_e64 0, v{1}, 0, v{1}, 4, v{0}, 0", "gfx942 gfx950"},
  {"mfma_xf32", "v{0}:4 = V_MFMA_F32_16X16X8XF32_vgprcd_e64 v{1}:2, v{1}:2, v{2}:4, 0, 0, 0", "gfx942"},
  {"mfma_fp8", "v{0}:4 = V_MFMA_F32_16X16X128_F8F6F4_f8_f8_vgprcd_e64 v{1}:8, v{1}:8, v{2}:4, 0, 0", "gfx950"},
  {"mfma_fp4", "v{0}:4 = V_MFMA_F32_16X16X128_F8F6F4_f4_f4_vgprcd_e64 v{1}:4, v{1}:4, v{2}:4, 4, 4", "gfx950"},
  {"pkfp4", "v{0} = V_CVT_SCALEF32_PK_FP4_F32_e64 0, v{1}, 0, v{1}, 0, v{2}, v{0}, 0", "gfx950"},
  {"srfp4", "early-clobber v{0} = V_CVT_SCALEF32_SR_PK_FP4_F16_e64 0, v{1}, 0, v{1}, 0, v{2}, v{0}, 0", "gfx950"},
  {"swap", "v{0}, v{1} = V_PERMLANE32_SWAP_B32_e32 v{0}, v{1}", "gfx950"},
};
// clang-format on

/// Named as in "add read dpp". The two share the registers from v0 in one role each, or in none.
Sequences pairsOn(const Target &target) {
  constexpr int None = -1;
  constexpr std::tuple<const char *, int, int> Relations[] = {{"apart", None, None},      {"read", 0, 1},
                                                              {"accumulate", 0, 2},       {"overwrite", 0, 0},
                                                              {"overwrite-source", 1, 0}, {"overwrite-C", 2, 0}};
  const auto code = [](const Kind &kind, int base, int shared) {
    const auto first = [&](int role) { return role == shared ? 0 : base + 32 * role; };
    return llvm::formatv(/*Validate=*/false, kind.code, first(0), first(1), first(2)).str() + ";";
  };
  Sequences pairs;
  std::set<std::string> seen;
  for (const Kind &first : Kinds)
    for (const Kind &second : Kinds)
      for (const auto &[relation, firstRole, secondRole] : Relations) {
        const std::string both = code(first, 32, firstRole) + code(second, 128, secondRole);
        if (first.gpus.find(target.gpu) != std::string::npos && second.gpus.find(target.gpu) != std::string::npos &&
            seen.insert(both).second)
          pairs.push_back({std::string(first.name) + " " + relation + " " + second.name, both});
      }
  return pairs;
}

TEST(HazardAgainstLlc, PairsOnCdna) {
  for (const Target &target : cdna) {
    Comparison comparison{target, pairsOn(target)};
    comparison.needlessWaits = {
        {"@(!(mfma*|dot*) overwrite|swap overwrite-source) dpp",
         "The manuals say that DPP does not write a masked lane. LLVM models that as a read of the result"},
        {"@(load|dsread) read dpp", "The manuals' rule is for VALU's results. A load's is waitcnt's to find"},
        {"load * @(store4|bufferstore4)",
         "LLVM parts them in case the addresses are the same. The check compares the addresses when they run"}};
    comparison.faultsOfLlvm = {
        {"mfma* @(accumulate|overwrite) mfma*", "llvm 218363: only the same operation has its result forwarded"},
        {"dot* * mfma*", "The manuals ask for 3 wait states before any other opcode uses a dot product's result"}};
    if (target.gpu != "gfx90a") {
      comparison.needlessWaits.push_back(
          {"packed *",
           "The manuals' rule is for a result that changes place. LLVM has one bit for that and op_sel_hi"});
      comparison.faultsOfLlvm.push_back({"bufferstore4 overwrite-source *", "llvm 197267"});
    }
    if (target.gpu == "gfx950")
      comparison.faultsOfLlvm.push_back({"mfma_f64x16 overwrite *", "The CDNA4 manual has 19 for a write too"});
    expectAgreement(comparison);
  }
}

/// Named by their number.
Sequences repeats(const std::string &code, int most) {
  Sequences all;
  for (std::string lines; std::ssize(all) <= most; lines += code + ";")
    all.push_back({std::to_string(all.size()), lines});
  return all;
}

Sequences operator+(Sequences some, const Sequences &others) {
  some.insert(some.end(), others.begin(), others.end());
  return some;
}

const Sequence nothing{"then", ""}, valu{"valu", "v40 = V_MOV_B32_e32 0"}, salu{"salu", "s40 = S_MOV_B32 0"},
    lds{"lds", "v41 = DS_READ_B32_gfx9 v42, 0, 0"}, store{"store", "GLOBAL_STORE_DWORD v42:2, v44, 0, 0"},
    valuNop{"v_nop", "V_NOP_e32"}, scalarLoad{"smem", "s41 = S_LOAD_DWORD_IMM s42:2, 0, 0"};

TEST(HazardAgainstLlc, ScalarResultsAndTriplesOnCdna) {
  const Sequences writers = {{"readlane", "s4 = V_READFIRSTLANE_B32 v0"},
                             {"cmp", "V_CMP_EQ_U32_e32 0, v0, implicit-def $vcc"},
                             {"carry", "v1, s4:2 = V_ADD_CO_U32_e64 v0, v0, 0"},
                             {"cmpx", "V_CMPX_EQ_U32_e32 0, v0, implicit-def $vcc, implicit-def $exec"},
                             {"salu", "s4 = S_MOV_B32 0"},
                             {"m0", "$m0 = S_MOV_B32 0"},
                             {"setreg", "S_SETREG_B32 s9, 2049, implicit-def $mode"}};
  const Sequences readers = {{"constant", "v2 = V_MOV_B32_e32 s4"},
                             {"exec", "v2 = V_MOV_B32_e32 $exec_lo"},
                             {"select", "s8 = V_READLANE_B32 v3, s4"},
                             {"writelane", "v3 = V_WRITELANE_B32 0, s4, v3"},
                             {"mask", "v2 = V_CNDMASK_B32_e32 0, v3, implicit $vcc"},
                             {"addc", "v2, s8:2 = V_ADDC_U32_e64 0, v3, s4:2, 0"},
                             {"fmas", "v2 = V_DIV_FMAS_F32_e64 0, v3, 0, v3, 0, v3, 0, 0, implicit $vcc"},
                             {"dpp", "v2 = V_MOV_B32_dpp v2, v3, 1, 15, 15, 0"},
                             {"mfma", "v4:4 = V_MFMA_F32_4X4X1F32_vgprcd_e64 v3, v3, 0, 0, 0, 0"},
                             {"load", "v2 = GLOBAL_LOAD_DWORD_SADDR s4:2, v3, 0, 0"},
                             {"tolds", "BUFFER_LOAD_DWORD_LDS_OFFSET s12:4, 0, 0, 0, 0, implicit $m0"},
                             {"addtid", "v2 = DS_READ_ADDTID_B32 0, 0, implicit $m0"},
                             {"movrel", "s8 = S_MOVRELS_B32 s4, implicit $m0, implicit s4:2"},
                             {"message", "S_SENDMSG 1, implicit $m0"},
                             {"trace", "S_TTRACEDATA implicit $m0"},
                             {"getreg", "s8 = S_GETREG_B32 2049"},
                             {"setreg", "S_SETREG_B32 s9, 2049, implicit-def $mode"}};
  const Sequences clauses = product({{{"smem", "s4 = S_LOAD_DWORD_IMM s0:2, 0, 0"}},
                                     {nothing, salu, scalarLoad},
                                     {{"other", "s5 = S_LOAD_DWORD_IMM s2:2, 0, 0"},
                                      {"its-address", "s0 = S_LOAD_DWORD_IMM s2:2, 0, 0"},
                                      {"own-address", "s2 = S_LOAD_DWORD_IMM s2:2, 0, 0"}}});
  const Sequences triples =
      product({{{"mov", "v1 = V_MOV_B32_e32 0"}},
               {nothing, valu, {"dgemm", "v4:2 = V_MFMA_F64_4X4X4F64_vgprcd_e64 v6:2, v6:2, 0, 0, 0, 0"}},
               {nothing, salu},
               {{"data", "GLOBAL_STORE_DWORD v2:2, v1, 0, 0"}, {"address", "v2 = DS_READ_B32_gfx9 v1, 0, 0"}, store}});
  const Sequences longest = product({{{"longest", "v0:32 = V_MFMA_F32_32X32X4F16_vgprcd_e64 v50:2, v50:2, 0, 0, 0, 0"}},
                                     repeats(salu.code, 20),
                                     {{"read", "v52 = V_MOV_B32_e32 v0"}}});
  for (const Target &target : cdna) {
    Comparison comparison{target, product({writers, readers}) + clauses + triples + longest};
    comparison.needlessWaits = {
        {"cmpx @(load|tolds)", "The manuals' rule is for SGPR operands. LLVM models EXEC as one more of them"}};
    if (target.gpu != "gfx90a")
      comparison.needlessWaits.push_back({"* addc", "The manuals give 0 wait states for a carry"});
    if (target.gpu == "gfx950") comparison.faultsOfLlvm = {{"longest 19 read", "llvm 222040"}};
    expectAgreement(comparison);
  }
}

Sequences transcendentalUses() {
  return product({{{"exp", "v0 = V_EXP_F32_e32 v8"}, {"rcp64", "v0:2 = V_RCP_F64_e32 v8:2"}},
                  repeats("v45 = V_LOG_F32_e32 v8", 2),
                  repeats(valu.code, 6),
                  {nothing, salu, lds, store, valuNop},
                  {{"add", "v2 = V_ADD_F32_e32 v0, v8"}, {"sqrt", "v2 = V_SQRT_F32_e32 v1"}}});
}

Sequences partialForwarding() {
  return product({{{"first", "v0 = V_MOV_B32_e32 0"}},
                  repeats(valu.code, 3),
                  {{"exec", "$exec_lo = S_MOV_B32 -1"}, salu},
                  repeats(valu.code, 3),
                  {{"second", "v1 = V_MOV_B32_e32 0"}},
                  repeats(valu.code, 5) + Sequences{lds},
                  {{"both", "v2 = V_ADD_F32_e32 v0, v1"}, {"one", "v2 = V_ADD_F32_e32 v0, v8"}}});
}

Sequences rewrittenSgprs(const Target &target) {
  const std::string mask = target.waveSize == 64 ? "s4:2" : "s4";
  const Sequences reads = {
      {"mask", "v1 = V_CNDMASK_B32_e64 0, 0, 0, 1, " + mask},
      {"carry", "v1, " + mask.substr(0, 1) + "2" + mask.substr(1) + " = V_ADDC_U32_e64 0, v0, " + mask + ", 0"},
      {"constant", "v1 = V_MOV_B32_e32 s4"},
      {"scalar", "s8 = S_MOV_B32 s4"}};
  const Sequences writes = {{"by-salu", "s4 = S_MOV_B32 0"}, {"by-valu", "s4 = V_READFIRSTLANE_B32 v0"}};
  const Sequences vccReads = {{"mask", "v1 = V_CNDMASK_B32_e32 0, v0, implicit $vcc"},
                              {"fmas", "v1 = V_DIV_FMAS_F32_e64 0, v0, 0, v0, 0, v0, 0, 0, implicit $vcc"},
                              {"scalar", "s8 = S_MOV_B32 $vcc_lo"}};
  const Sequences vccWrites = {{"by-salu", "$vcc_lo = S_MOV_B32 0"},
                               {"by-valu", "V_CMP_EQ_U32_e32 0, v0, implicit-def $vcc"}};
  const Sequences between = {nothing, valu, salu, scalarLoad, store};
  return product({reads, {nothing, {"other", "v40 = V_MOV_B32_e32 s40"}}, writes, between, reads}) +
         product({vccReads, {nothing}, vccWrites, between, vccReads});
}

Sequences crossLaneUses(const Target &target) {
  const bool isRdna3 = target.gpu == "gfx1100";
  const int results = 256 / target.waveSize, factors = isRdna3 ? 8 : results / 2;
  const auto wmma = [&](int result, int a, int b, int c) {
    return llvm::formatv(
               /*Validate=*/false,
               "early-clobber v{0}:{4} = V_WMMA_F32_16X16X16_F16_{6} 8, v{1}:{5}, 8, v{2}:{5}, 8, v{3}:{4}, 0, 0",
               result, a, b, c, results, factors,
               llvm::formatv(isRdna3 ? "threeaddr_w{0}" : "w{0}_threeaddr", target.waveSize))
        .str();
  };
  const Sequences between = {nothing, valu, valuNop, salu, lds};
  return product({{{"cmpx", "V_CMPX_EQ_U32_nosdst_e32 0, v0, implicit-def $exec"}, {"exec", "$exec_lo = S_MOV_B32 -1"}},
                  between,
                  {{"permlane16", "v1 = V_PERMLANE16_B32_e64 0, v0, 0, s0, 0, s1, v1, 0"},
                   {"permlane64", "v1 = V_PERMLANE64_B32 v0"}}}) +
         product({{{"wmma", wmma(0, 8, 16, 24)}},
                  between,
                  {{"A", wmma(32, 0, 16, 24)}, {"B", wmma(32, 8, 0, 24)}, {"C", wmma(32, 8, 16, 0)}}});
}

TEST(HazardAgainstLlc, ErrataOnRdna) {
  for (const Target &target : rdna) {
    Comparison comparison{target,
                          transcendentalUses() + partialForwarding() + rewrittenSgprs(target) + crossLaneUses(target)};
    if (target.gpu == "gfx1100" && target.waveSize == 64)
      comparison.needlessWaits = {
          {"* by-valu * scalar", "LLVM's own comment says that SALU may read VALU's write. It waits before it looks"},
          {"* by-* smem *", "A scalar load waits for all writes of SGPRs, as LLVM itself assumes on RDNA4"}};
    expectAgreement(comparison);
  }
}

TEST(HazardAgainstLlc, ExpertModeOnRdna4) {
  // Each writes v0 and reads v2, or the other way round, or reads v0 only.
  const auto kinds = [](int result, int source) {
    Sequences all = {{"add", "v{0} = V_ADD_F32_e32 v{1}, v{1}"},
                     {"exp", "v{0} = V_EXP_F32_e32 v{1}"},
                     {"floor64", "v{0}:2 = V_FLOOR_F64_e32 v{1}:2"},
                     {"add64", "v{0}:2 = V_ADD_F64_pseudo_e32 0, v{1}:2"},
                     {"dot", "v{0} = V_DOT4_I32_IU8 8, v{1}, 8, v{1}, 8, v{1}, 0, 0, 0"},
                     {"load", "v{0} = GLOBAL_LOAD_DWORD v{1}:2, 0, 0"},
                     {"store", "GLOBAL_STORE_DWORD v{1}:2, v{1}, 0, 0"},
                     {"buffer", "BUFFER_STORE_DWORD_VBUFFER_OFFSET v{1}, s0:4, s4, 0, 0, 0"},
                     {"lds", "v{0} = DS_READ_B32_gfx9 v{1}, 0, 0"}};
    for (Sequence &each : all) each.code = llvm::formatv(/*Validate=*/false, each.code.c_str(), result, source);
    return all;
  };
  const Sequences seconds = product({{{"read", ""}}, kinds(4, 0)}) + product({{{"overwrite", ""}}, kinds(0, 4)}) +
                            product({{{"overwrite-source", ""}}, kinds(2, 4)});
  const Sequences between = {nothing, valu, store, {"waited-lds", lds.code + "; v45 = V_MOV_B32_e32 v41"}};
  const Sequences partial = product({kinds(0, 2), kinds(8, 10), {{"read store", "GLOBAL_STORE_DWORD v4:2, v0, 0, 0"}}});
  const Sequences dropped = product({{{"store", "GLOBAL_STORE_DWORD v4:2, v2, 0, 0"}},
                                     {{"lds", "v3 = DS_READ_B32_gfx9 v8, 0, 0"}},
                                     {{"dropped", "v2 = V_MOV_B32_e32 v3"}}});
  expectAgreement(
      {.target = {"gfx1201"},
       .sequences = product({kinds(0, 2), between, seconds}) + partial + dropped,
       .needlessWaits = {{"lds waited-lds overwrite-source *", "An earlier wait has shown the load to be complete"}},
       .faultsOfLlvm = {{"* overwrite-source @(load|lds)", "llvm 201619"},
                        {"store lds dropped", "llvm 178711"},
                        {"*add64*", "llvm 190391"}},
       .isExpertMode = true});
}

} // namespace
} // namespace regwave::testing
