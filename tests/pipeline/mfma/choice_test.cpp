#include "tests/pipeline/mfma/shapes.h"

#include <gmock/gmock.h>

namespace regwave::testing {
namespace {

using ::testing::ContainsRegex, ::testing::HasSubstr, ::testing::Not;
using enum Loop;

constexpr const char *ForceVgprs = "-regwave-mfma-form=vgpr", *ForceAgprs = "-regwave-mfma-form=agpr";

Figures figuresFor(const Shape &shape, const Arguments &arguments = {}) {
  return figuresOf(assemblyOf(shape.ir(), arguments));
}

Shape marked(Shape shape, const std::string &form) {
  shape.attributes = R"("regwave-mfma-form"=")" + form + '"';
  return shape;
}

std::string errorFor(const Shape &shape, const Arguments &arguments = {}) {
  const ProcessResult result = compile(shape.ir(), arguments);
  EXPECT_EQ(result.status, 1);
  return result.err;
}

/// The kernel `plain` has no matrix instruction, and shares a callee with k.
std::string compileHip(const std::string &mark, const Arguments &arguments) {
  TemporaryDirectory folder;
  writeFile(folder / "k.hip", R"(
      #include <regwave/attributes.h>
      using Sum = float __attribute__((ext_vector_type(4)));
      __attribute__((device, noinline)) inline int clamp(int n) { return n > 9 ? 9 : n < 1 ? 1 : n; }
      __attribute__((device, noinline)) static Sum step(float x, Sum sum) {
        return __builtin_amdgcn_mfma_f32_16x16x4f32(x, x, sum, 0, 0, 0);
      }
      extern "C" __attribute__((global)) )" +
                                  mark + R"( void k(Sum *sum, const float *x, int n) {
        for (int i = 0; i < clamp(n); ++i) *sum = step(x[i], *sum);
      }
      #ifdef PLAIN
      extern "C" __attribute__((global)) void plain(int *n) { *n = clamp(*n); }
      #endif)");
  return mustRun(hipcc(Arguments{folder / "k.hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-S", "-o", "-",
                                 "-mllvm", "-verify-machineinstrs"} +
                       arguments))
      .out;
}

TEST(MfmaChoice, AKernelThatFitsHasNoAgprs) {
  for (const Shape &shape : {Shape{Gemm, 64}, {Flash, 32, Sparse4, 1024}})
    for (const Arguments &arguments : {Arguments{"-O0"}, {"-O2"}, {"-O0", "-enable-new-pm"}, {"-enable-new-pm"}}) {
      const Figures figures = figuresFor(shape, arguments);
      EXPECT_EQ(figures.agprs + figures.copies + figures.onAgprs, 0) << shape.name() << arguments[0];
      EXPECT_GE(figures.onVgprs, shape.accumulators());
    }
}

TEST(MfmaChoice, CalleesHaveNoAgprsWithoutOptimisation) {
  EXPECT_GT(figuresOf(compileHip("", {"-O0", "--regwave=stock"})).agprs, 0);
  EXPECT_EQ(figuresOf(compileHip("", {"-O0"})).copies, 0);
  EXPECT_EQ(figuresOf(compileHip("", {"-O0", "-DPLAIN"})).agprs, 0);
}

TEST(MfmaChoice, ACalleeThatOtherKernelsShareStaysAsItIs) {
  auto bodyOfClamp = [](const Arguments &arguments) {
    const std::string assembly = compileHip("", arguments + Arguments{"-O0", "-DPLAIN"});
    const size_t start = assembly.find("\n_Z5clampi:");
    // Labels count the functions before this one.
    std::string body = assembly.substr(start, assembly.find("s_setpc_b64", start) - start);
    for (size_t at = 0; (at = body.find(".LBB", at)) != std::string::npos;) body.erase(at, body.find('_', at) - at);
    return body;
  };
  EXPECT_EQ(bodyOfClamp({}), bodyOfClamp({"--regwave=stock"}));
}

TEST(MfmaChoice, TheFlagForcesEitherForm) {
  for (const Shape &shape : {Shape{Flash, 32}, {Gemm, 16, Sparse4}, {Call, 32}})
    for (const char *level : {"-O0", "-O2"}) {
      EXPECT_EQ(figuresFor(shape, {level, ForceAgprs}).onVgprs, 0) << shape.name() << level;
      EXPECT_EQ(figuresFor(shape, {level, ForceVgprs}).onAgprs, 0) << shape.name() << level;
    }
}

TEST(MfmaChoice, ForcedAgprFormGetsAsManyAgprsAsItNeeds) {
  const Figures figures = figuresFor({Gemm, 112, Dense16, 1024}, {ForceAgprs});
  EXPECT_EQ(figures.agprs, 112);
  EXPECT_EQ(figures.copiesInLoops + figures.scratchBytes, 0);
  EXPECT_EQ(figures.occupancy, 4);
}

TEST(MfmaChoice, TheAttributeOutranksTheFlag) {
  EXPECT_EQ(figuresFor(marked({Gemm, 32}, "agpr"), {ForceVgprs}).onAgprs, 2);
  EXPECT_EQ(figuresFor(marked({Gemm, 32}, "vgpr"), {ForceAgprs}).onVgprs, 2);
  EXPECT_EQ(figuresFor(marked({Gemm, 32}, "auto"), {ForceAgprs}).onVgprs, 2);
}

TEST(MfmaChoice, AMarkInHipReachesTheKernelsCallees) {
  for (const char *level : {"-O0", "-O3"}) {
    EXPECT_EQ(figuresOf(compileHip("REGWAVE_MFMA_AGPR_FORM", {level})).onAgprs, 1) << level;
    EXPECT_EQ(figuresOf(compileHip("REGWAVE_MFMA_VGPR_FORM", {level, ForceAgprs})).onVgprs, 1) << level;
  }
}

TEST(MfmaChoice, InlineAsmKeepsItsAgprs) {
  Shape shape{Gemm, 64, Dense16, 1024};
  shape.inLoop = R"(call void asm sideeffect "; wants $0 and $1", "a,{a[8:9]},~{a17}"(<4 x half> %x0, i64 1))";
  for (const Arguments &arguments : {Arguments{"-O0"}, {"-O2"}, {ForceVgprs}}) {
    const ProcessResult result = compile(shape.ir(), arguments);
    EXPECT_EQ(result.err, "");
    EXPECT_THAT(result.out, ContainsRegex(R"(wants a\[[0-9:]+\] and a\[8:9\])"));
    EXPECT_EQ(figuresOf(result.out).onAgprs, 0);
    EXPECT_GE(figuresOf(result.out).occupancy, 4);
  }
}

TEST(MfmaChoice, AnAccumulatorThatInlineAsmWantsInAgprsStaysThere) {
  Shape shape{Gemm, 32};
  shape.inLoop = R"(%pinned = call $T asm sideeffect "; wants $0", "=a,0"($T %old1))";
  const Figures figures = figuresOf(assemblyOf(replaced(shape.ir(), "%old1, i32", "%pinned, i32")));
  EXPECT_EQ(figures.onAgprs, 1);
  EXPECT_EQ(figures.copiesInLoops, 0);
}

TEST(MfmaChoice, AccumulatorsThatStartFromOneValueMoveSeparately) {
  Shape shape{Gemm, 320, Dense16, 256, true};
  std::string ir = shape.ir();
  for (unsigned i = 1; i < shape.accumulators(); ++i)
    ir = replaced(ir, "[%start" + std::to_string(i) + ",", "[%start0,");
  const Figures figures = figuresOf(assemblyOf(ir));
  EXPECT_EQ(figures.onAgprs, 16);
  EXPECT_EQ(figures.copiesInLoops, 0);
}

TEST(MfmaChoice, AFormThatCannotFitIsAnError) {
  EXPECT_THAT(errorFor({Gemm, 320}, {ForceVgprs}),
              HasSubstr("'k' is forced into VGPR form, but its accumulators take 320 registers and at most 248"));
  EXPECT_THAT(errorFor(marked({Gemm, 272}, "agpr"), {"-enable-new-pm"}),
              HasSubstr("'k' is forced into AGPR form, but its accumulators take 272 registers and at most 256"));
  EXPECT_THAT(errorFor({Gemm, 128, Dense16, 1024}, {ForceAgprs}), HasSubstr("128 registers and at most 120"));
  EXPECT_THAT(errorFor({Call, 80, Dense16, 1024}, {ForceAgprs}), HasSubstr("80 registers and at most 64"));
}

TEST(MfmaChoice, AnUnknownFormIsAnError) {
  EXPECT_THAT(errorFor(marked({Gemm, 16}, "sgpr")), HasSubstr("'sgpr'; type auto, vgpr or agpr"));
}

TEST(MfmaChoice, TheRemarkGivesTheReason) {
  auto remark = [](const Shape &shape) { return compile(shape.ir(), {"-pass-remarks=regwave-mfma"}).err; };
  EXPECT_THAT(remark({Gemm, 64}), HasSubstr("'k' has VGPR form because the VGPRs suffice (matrix instructions on "
                                            "VGPRs: 4, on AGPRs: 0; v_accvgpr copies in loops: 0)"));
  EXPECT_THAT(remark({Gemm, 320}), ContainsRegex("mixed form because 3.. registers are live at once, for 256 VGPRs"));
  EXPECT_THAT(remark({Call, 64}), HasSubstr("AGPR form because an accumulator outlives a call"));
  EXPECT_THAT(remark(marked({Gemm, 16}, "agpr")), HasSubstr("AGPR form because that form is forced"));
}

TEST(MfmaChoice, OtherGpusWithBothFormsGetTheSameChoice) {
  for (const char *gpu : {"-mcpu=gfx90a", "-mcpu=gfx950"}) {
    EXPECT_THAT(assemblyOf(Shape{Flash, 64}.ir(), {gpu}), Not(HasSubstr("v_accvgpr"))) << gpu;
    for (const Shape &shape : {Shape{Flash, 256}, {Call, 256}})
      EXPECT_THAT(assemblyOf(shape.ir(), {gpu}), ContainsRegex(R"(v_mfma[a-z0-9_]* a\[)")) << gpu;
  }
}

TEST(MfmaChoice, Gfx908IsLeftAlone) {
  const std::string ir = Shape{Flash, 32}.ir();
  EXPECT_TRUE(assemblyOf(ir, {"-mcpu=gfx908", ForceVgprs}) == assemblyOf(ir, {"-mcpu=gfx908", "--regwave=stock"}));
}

TEST(MfmaChoice, CodeWithoutMatrixInstructionsIsStocks) {
  for (const char *name : {"calls.ll", "reversed_arguments.ll"})
    for (const Arguments &common : {Arguments{"-O0"}, {"-O3"}, {"-mcpu=gfx1201"}})
      EXPECT_TRUE(mustRun(llc(input(name), common + Arguments{"--regwave=mfma", ForceAgprs})).out ==
                  mustRun(stockLlc(input(name), common)).out)
          << name << common[0];
}

} // namespace
} // namespace regwave::testing
