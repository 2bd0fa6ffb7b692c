// Objects in address space 13, as upstream LLVM writes them.
#include "tests/pipeline/vgpr_arrays/programs.h"

#include <gmock/gmock.h>

#include <regex>

namespace regwave::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

/// A kernel with `%item`, the uniform `%u` and the divergent `%d`, both below 8. It stores `%result`.
std::string kernel(const std::string &body, const std::string &after = "") {
  return R"(
target triple = "amdgcn-amd-amdhsa"
declare void @callee()
declare void @llvm.amdgcn.vgpr.lifetime.start(ptr addrspace(13))
declare void @llvm.amdgcn.vgpr.lifetime.end(ptr addrspace(13))
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = load i32, ptr addrspace(1) %in
  %u = and i32 %first, 7
  %d = and i32 %item, 7
)" + body +
         R"(
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %result, ptr addrspace(1) %slot
  ret void
}
)" + after;
}

ProcessResult compile(const std::string &ir, const Arguments &flags = {}) {
  TemporaryDirectory folder;
  writeFile(folder / "k.ll", ir);
  ProcessResult result =
      runCaptured(llc(folder / "k.ll", flags + Arguments{"-verify-machineinstrs", "-o", folder / "out"}));
  if (result.status == 0) result.out = readFile(folder / "out");
  return result;
}

std::string outputOf(const std::string &ir, const Arguments &flags = {}) {
  const ProcessResult result = compile(ir, flags);
  EXPECT_EQ(result.status, 0) << result.err;
  return result.out;
}

std::string errorsOf(const std::string &ir, const Arguments &flags = {}) {
  const ProcessResult result = compile(ir, flags);
  EXPECT_EQ(result.status, 1) << result.err;
  return result.err;
}

std::string placed(const std::string &ir) {
  const std::string text = outputOf(ir, {"-vgpr-arrays-place-only"});
  // llc adds the GPU's name to the declarations that it reads, and so to those of new markers only the second time.
  return std::regex_replace(text.substr(text.find("target datalayout")), std::regex(R"((declare .*\)) #\d+)"), "$1");
}

void expectResults(const std::string &ir, uint32_t (*expected)(uint32_t item, uint32_t u)) {
  for (const char *flag : {"-O0", "-O2", "-global-isel", "-enable-new-pm", "-vgpr-arrays-divergent=loop"}) {
    TemporaryDirectory folder;
    writeFile(folder / "k.o", outputOf(ir, {flag, "-filetype=obj"}));
    const std::vector<uint32_t> results = runKernel(linkCodeObject(folder / "k.o"), "k");
    for (uint32_t item = 0; item < results.size(); ++item)
      ASSERT_EQ(results[item], expected(item, programInput()[0] & 7)) << flag << ", item " << item;
  }
}

const std::string Array = "%a = alloca [8 x i32], addrspace(13)\n";
const std::string Fill =
    "store [8 x i32] [i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17], ptr addrspace(13) %a\n";
const std::string ReadAtU =
    "%p = getelementptr i32, ptr addrspace(13) %a, i32 %u\n%result = load i32, ptr addrspace(13) %p\n";
const std::string WriteAtD =
    "%q = getelementptr i32, ptr addrspace(13) %a, i32 %d\nstore i32 %item, ptr addrspace(13) %q\n";
const std::string Call = "call void @callee()\n";

TEST(VgprAddressSpace, TakesEitherKindOfLifetimeWithEitherEndMissing) {
  for (const std::string family : {"llvm.lifetime.", "llvm.amdgcn.vgpr.lifetime."}) {
    auto mark = [&](const std::string &which) {
      return "call void @" + family + which + (family == "llvm.lifetime." ? ".p13" : "") + "(ptr addrspace(13) %a)\n";
    };
    const std::string start = mark("start"), end = mark("end"), work = Fill + WriteAtD + ReadAtU;
    for (const std::string &body : {start + work + end, start + work, work + end})
      EXPECT_THAT(outputOf(kernel(Array + body)),
                  ContainsRegex("; VGPR lifetime start: v\\[0:7\\].*; VGPR lifetime end: v\\[0:7\\]"));
    expectResults(kernel(Array + start + work + end),
                  [](uint32_t item, uint32_t u) { return item % 8 == u ? item : 10 + u; });
    EXPECT_EQ(compile(kernel(Array + Call + start + work + end + Call)).err, "");
    for (const std::string &body : {start + work + Call, Call + work + end})
      EXPECT_THAT(errorsOf(kernel(Array + body)),
                  HasSubstr("object in the VGPR 'as memory' address space (13) is live across a call"));
  }
}

TEST(VgprAddressSpace, HoldsBitsPointersAndUnalignedValues) {
  expectResults(kernel(Array + Fill + R"(
    %odd = icmp ne i32 %d, 0
    store i1 %odd, ptr addrspace(13) %a
    %b = getelementptr i8, ptr addrspace(13) %a, i32 5
    %c = getelementptr i8, ptr addrspace(13) %b, i32 %d
    store ptr addrspace(1) %in, ptr addrspace(13) %c, align 1
    %e = getelementptr i8, ptr addrspace(13) %c, i32 8
    store <3 x i8> <i8 1, i8 2, i8 3>, ptr addrspace(13) %e, align 1
    %pointer = load ptr addrspace(1), ptr addrspace(13) %c, align 1
    %word = load i32, ptr addrspace(1) %pointer
    %low = and i32 %word, 7
    %flag = load i1, ptr addrspace(13) %a
    %bytes = load i24, ptr addrspace(13) %e, align 1
    %wide = zext i24 %bytes to i32
    %result = select i1 %flag, i32 %wide, i32 %low)"),
                [](uint32_t item, uint32_t u) { return item % 8 ? 0x030201 : u; });
}

TEST(VgprAddressSpace, SeesThatLanesLeaveALoopWithDifferentIndices) {
  expectResults(kernel(Array + Fill + R"(
    br label %entry
  entry:
    br label %loop
  loop:
    %i = phi i32 [0, %entry], [%next, %loop]
    %p = phi ptr addrspace(13) [%a, %entry], [%following, %loop]
    %next = add i32 %i, 1
    %following = getelementptr i32, ptr addrspace(13) %p, i32 1
    %done = icmp uge i32 %i, %d
    br i1 %done, label %exit, label %loop
  exit:
    %result = load i32, ptr addrspace(13) %p)"),
                [](uint32_t item, uint32_t) { return 10 + item % 8; });
}

TEST(VgprAddressSpace, FollowsAPointerThatLanesChooseByABranch) {
  expectResults(kernel(Array + Fill + R"(
    br label %entry
  entry:
    %isFirst = icmp eq i32 %d, 0
    br i1 %isFirst, label %other, label %join
  other:
    %q = getelementptr i32, ptr addrspace(13) %a, i32 %u
    br label %join
  join:
    %p = phi ptr addrspace(13) [%a, %entry], [%q, %other]
    %result = load i32, ptr addrspace(13) %p)"),
                [](uint32_t item, uint32_t u) { return item % 8 ? 10 : 10 + u; });
}

TEST(VgprAddressSpace, PacksInOrderAndKeepsWhatIsPlaced) {
  const std::string once = placed(kernel(R"(
    %a = alloca i8, addrspace(13)
    %b = alloca [2 x i32], addrspace(13)
    %c = alloca i32, addrspace(13)
    %result = load i32, ptr addrspace(13) %c)"));
  EXPECT_THAT(once, AllOf(HasSubstr("%c = alloca i32, align 4, addrspace(13), !amdgpu.allocated.vgprs !2"),
                          HasSubstr("!0 = !{i32 0, i32 1}\n!1 = !{i32 4, i32 8}\n!2 = !{i32 12, i32 4}")));
  EXPECT_EQ(placed(once), once);

  const std::string given = kernel(
      Array + "%b = alloca i32, addrspace(13), !amdgpu.allocated.vgprs !0\n" + Fill + ReadAtU, "!0 = !{i32 8, i32 4}");
  EXPECT_THAT(placed(given), HasSubstr("!0 = !{i32 12, i32 32}\n!1 = !{i32 8, i32 4}"));
  EXPECT_THAT(outputOf(given), HasSubstr("; VGPR lifetime start: v[3:10]"));
  expectResults(given, [](uint32_t, uint32_t u) { return 10 + u; });
}

/// The calls that start and end lifetimes, with the loads and stores between them, as in "start.p13 a, load, end.p13
/// a".
std::string lifetimesIn(const std::string &ir) {
  static const std::regex Event(R"(call void @llvm\.(?:amdgcn\.vgpr\.lifetime\.)?(\S*(?:start|end)\S*)\(.*%(\w+)\)|)"
                                R"((load|store) .*addrspace\((?:5|13)\))");
  std::string events;
  for (std::sregex_iterator match(ir.begin(), ir.end(), Event); match != std::sregex_iterator(); ++match)
    events += (events.empty() ? "" : ", ") + ((*match)[3].matched ? match->str(3) : match->format("$1 $2"));
  return events;
}

TEST(VgprAddressSpace, PrintsLifetimesAsUpstreamDoes) {
  const std::string start = "call void @llvm.lifetime.start.p13(ptr addrspace(13) %a)\n",
                    end = "call void @llvm.lifetime.end.p13(ptr addrspace(13) %a)\n";
  const std::pair<std::string, const char *> cases[] = {
      {Array + "%b = alloca i8, addrspace(13)\n" + Fill + ReadAtU, "start.p13 b, start.p13 a, store, load"},
      {Array + Fill + ReadAtU + end, "start.p13 a, store, load, end.p13 a"},
      {Array + start + Fill + ReadAtU + end, "start.p13 a, store, load, end.p13 a"}};
  for (const auto &[body, expected] : cases) {
    const std::string once = placed(kernel(body));
    EXPECT_EQ(lifetimesIn(once), expected);
    EXPECT_EQ(placed(once), once);
  }
  expectResults(placed(kernel(cases[0].first)), [](uint32_t, uint32_t u) { return 10 + u; });
}

TEST(VgprAddressSpace, PrintsWhereMarkedObjectsTakeTurnsInTheirRegisters) {
  const std::string once = placed(kernel(R"(
    %a = alloca [8 x i32], addrspace(5)
    %b = alloca [8 x i32], addrspace(5)
    call void @llvm.var.annotation(ptr addrspace(5) %a, ptr addrspace(4) @mark, ptr addrspace(4) null, i32 0, ptr addrspace(4) null)
    call void @llvm.var.annotation(ptr addrspace(5) %b, ptr addrspace(4) @mark, ptr addrspace(4) null, i32 0, ptr addrspace(4) null)
    %p = getelementptr i32, ptr addrspace(5) %a, i32 %u
    %q = getelementptr i32, ptr addrspace(5) %b, i32 %d
    store volatile i32 %item, ptr addrspace(5) %p
    %passed = load volatile i32, ptr addrspace(5) %p
    store volatile i32 %passed, ptr addrspace(5) %q
    %result = load volatile i32, ptr addrspace(5) %q)",
                                         R"(@mark = addrspace(4) constant [5 x i8] c"vgpr\00")"));
  EXPECT_EQ(lifetimesIn(once), "start.p5 a, store, load, end.p5 a, start.p5 b, store, load, end.p5 b");
  EXPECT_THAT(once, AllOf(HasSubstr("!0 = !{i32 0, i32 32}"), Not(HasSubstr("!1 ="))));
  EXPECT_EQ(placed(once), once);
  expectResults(once, [](uint32_t item, uint32_t) { return item; });
}

TEST(VgprAddressSpace, RefusesWhatItCannotHonour) {
  const std::string object = " = alloca [8 x i32], addrspace(13), !amdgpu.allocated.vgprs !0\n";
  for (const char *record : {"!0 = !{i32 2, i32 32}", "!0 = !{i32 0, i32 4}", "!0 = !{}"})
    EXPECT_THAT(errorsOf(kernel("%a" + object + ReadAtU, record)), HasSubstr("has a placement that does not fit it"));
  EXPECT_THAT(errorsOf(kernel("%a" + object + ReadAtU, "!0 = !{i32 -4, i32 32}")),
              HasSubstr("exceeds the register budget"));
  EXPECT_THAT(errorsOf(kernel("%a" + object + "%b" + object + ReadAtU, "!0 = !{i32 0, i32 32}")),
              HasSubstr("while another is live"));
  EXPECT_THAT(errorsOf(kernel("%a = alloca i32, i32 %u, addrspace(13)\n" + ReadAtU)), HasSubstr("has no fixed size"));
  EXPECT_THAT(errorsOf(kernel("%a = inttoptr i32 %u to ptr addrspace(13)\n" + ReadAtU)), HasSubstr("is not an alloca"));
}

TEST(VgprAddressSpace, PrintsNoPlacementAfterAnError) {
  TemporaryDirectory folder;
  writeFile(folder / "k.ll", kernel(Array + Fill + Call + ReadAtU));
  for (const Path &output : {Path("-"), folder / "out"}) {
    const ProcessResult result = runCaptured(llc(folder / "k.ll", {"-vgpr-arrays-place-only", "-o", output}));
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.out, "");
    EXPECT_FALSE(exists(folder / "out"));
  }
}

TEST(VgprAddressSpace, LeavesTheVerifierOtherwiseAtWork) {
  EXPECT_THAT(errorsOf(kernel(Array + "%early = add i32 %result, 1\n" + ReadAtU)), HasSubstr("does not dominate"));
  EXPECT_THAT(errorsOf(kernel(Array + ReadAtU), {"--regwave=remat"}), HasSubstr("must be in addrspace(5)"));
}

TEST(VgprCode, UsesAConstantIndexAsAnOperand) {
  const std::string ir = kernel(Array + Fill + WriteAtD + R"(
    %p = getelementptr i32, ptr addrspace(13) %a, i32 5
    %element = load i32, ptr addrspace(13) %p
    %result = xor i32 %element, %item)");
  EXPECT_THAT(outputOf(ir), ContainsRegex("v_xor_b32_e32 v[0-9]+, v5, v"));
}

TEST(VgprCode, ClampsAUniformIndexOnlyWithoutProof) {
  const std::string proven = kernel(Array + Fill + ReadAtU);
  EXPECT_THAT(outputOf(proven),
              AllOf(Not(HasSubstr("s_min")), Not(HasSubstr("v_readfirstlane")),
                    ContainsRegex("s_set_gpr_idx_on [^\n]*\n\tv_mov_b32_e32 v[0-9]+, v0\n\ts_set_gpr_idx_off")));
  EXPECT_THAT(outputOf(proven, {"-mcpu=gfx1100"}),
              ContainsRegex("s_mov_b32 m0, s[0-9]+\n[^m]*movrels_b32_e32 v[0-9]+, v0\n"));
  EXPECT_THAT(outputOf(kernel("%a = alloca [7 x i32], addrspace(13)\n" + ReadAtU)),
              ContainsRegex("s_min_u32 s[0-9]+, s[0-9]+, 6"));
}

TEST(VgprCode, LeavesM0AsOtherInstructionsNeedIt) {
  const std::string message = "call void @llvm.amdgcn.s.sendmsg(i32 1, i32 42)\n";
  EXPECT_THAT(outputOf(kernel(Array + Fill + message + ReadAtU + message)),
              ContainsRegex("s_set_gpr_idx_off.*s_mov_b32 m0, .*s_sendmsg"));
}

TEST(VgprCode, SetsM0OnceForAReadAndAWrite) {
  const std::string update = "%sum = add i32 %result, %item\nstore i32 %sum, ptr addrspace(13) %p\n";
  EXPECT_THAT(outputOf(kernel(Array + Fill + ReadAtU + update), {"-mcpu=gfx1100"}),
              AllOf(HasSubstr("v_movreld"), Not(ContainsRegex("s_mov_b32 m0.*s_mov_b32 m0"))));
}

TEST(VgprCode, WaitsForAMatrixResultInAnIndexedRegister) {
  // The manual asks for 5 wait states after this instruction, before a vector instruction reads its result.
  const std::string assembly = outputOf(kernel(Array + R"(
    %x = bitcast i32 %item to float
    %sums = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %x, float %x, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
    %upper = getelementptr i32, ptr addrspace(13) %a, i32 4
    store <4 x float> %sums, ptr addrspace(13) %upper
    )" + ReadAtU),
                                        {"-amdgpu-mfma-vgpr-form"});
  EXPECT_THAT(assembly,
              ContainsRegex("v_mfma[^\n]*\n.*s_nop [0-9]\n\tv_mov_b32_e32 v[4-7], v[0-9]+\n.*s_set_gpr_idx_on"));
}

} // namespace
} // namespace regwave::testing
