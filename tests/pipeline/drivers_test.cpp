#include "target/code_object.h"
#include "target/fat_binary.h"
#include "tests/pipeline/toolchain.h"

#include <gmock/gmock.h>

namespace regwave::testing {
namespace {

using ::testing::AllOf, ::testing::ElementsAre, ::testing::HasSubstr, ::testing::Not, ::testing::StartsWith;

const Arguments Bare{"-nogpuinc", "-nogpulib"};

class Hipcc : public ::testing::Test {
protected:
  /// Compiles the header-free kernel, and returns the output file.
  std::string compile(const Arguments &arguments) {
    const ProcessResult result = mustRun(hipcc(Bare + Arguments{input("bare_kernel.hip"), "-o", output} + arguments));
    messages = result.err;
    return readFile(output);
  }

  /// The commands that clang would run.
  std::string jobs(const Arguments &arguments, const std::map<std::string, std::string> &environment = {}) {
    Command command = hipcc(Bare + Arguments{"-###"} + arguments);
    command.environment = environment;
    return mustRun(command).err;
  }

  Path file(const Path &name, std::string_view contents) {
    writeFile(folder / name, contents);
    return folder / name;
  }

  TemporaryDirectory folder;
  const Path output = folder / "out put";
  std::string messages;
};

std::vector<std::string> targetsWithKernel(const std::string &binary, std::string_view kernel) {
  std::vector<std::string> targets;
  for (const DeviceImage &image : findDeviceImages(binary, "output"))
    if (readCodeObject(image.bytes, "output").findKernel(kernel)) targets.push_back(image.targetId);
  return targets;
}

TEST_F(Hipcc, GencoMakesACodeObjectForGfx942) {
  EXPECT_THAT(targetsWithKernel(compile({"--genco"}), "bare"), ElementsAre("gfx942"));
  EXPECT_EQ(messages, "");
}

TEST_F(Hipcc, NamedTargetsReplaceTheDefault) {
  EXPECT_THAT(targetsWithKernel(compile({"--genco", "--offload-arch=gfx1100", "--amdgpu-target=gfx90a"}), "bare"),
              ElementsAre("gfx1100", "gfx90a"));
  EXPECT_THAT(jobs({input("bare_kernel.hip")}, {{"HCC_AMDGPU_TARGET", "gfx950"}}),
              AllOf(HasSubstr("gfx950"), Not(HasSubstr("gfx942"))));
}

TEST_F(Hipcc, StockModeIsStockClangAtO3) {
  const Arguments common = Bare + Arguments{"--cuda-device-only", "-c", "-cuid=same"};
  mustRun({llvmTool("clang++"),
           common + Arguments{"-O3", "--offload-arch=gfx942", input("bare_kernel.hip"), "-o", folder / "stock"}});
  const std::string stock = readFile(folder / "stock");
  EXPECT_TRUE(compile(common + Arguments{"--regwave=stock"}) == stock);
  EXPECT_TRUE(compile(common + Arguments{"--regwave=stock", "-enable-new-pm"}) == stock);
  EXPECT_FALSE(compile(common + Arguments{"--regwave=stock", "-O0"}) == stock);
}

TEST_F(Hipcc, BuildsAndRunsAProgramFromEveryKindOfInput) {
  // Each file compiles only in the language that hipcc gives it.
  const std::string onlyHip = "#ifndef __HIP__\n#error\n#endif\n";
  mustRun(hipcc(Bare + Arguments{"-c", file("one.cu", onlyHip + "int one() { return 1; }"), "-o", folder / "one.o"}));
  mustRun(hipcc({"-c", file("two.c", "int two(void) { int class = 2; return class; }"), "-o", folder / "two.o"}));
  mustRun({llvmTool("llvm-ar"), {"rc", folder / "libtwo.a", folder / "two.o"}});
  const Path main =
      file("é dir/main.cpp", "\xEF\xBB\xBF" + onlyHip +
                                 "extern \"C\" int two(), hipRuntimeGetVersion(int *);\r\n"
                                 "int one();\r\n"
                                 "int main() { return hipRuntimeGetVersion(0), 10 * one() + two(); }\r\n");
  EXPECT_EQ(mustRun(hipcc(Bare + Arguments{main, folder / "one.o", folder / "libtwo.a", "-o", output})).err, "");
  EXPECT_EQ(runCaptured({output}).status, 12);
  EXPECT_THAT(mustRun({llvmTool("llvm-readelf"), {"-d", output}}).out,
              AllOf(HasSubstr("libamdhip64"), Not(HasSubstr("(RPATH)"))));
}

TEST_F(Hipcc, LanguageFollowsTheUserBeforeTheExtension) {
  const Path source = file("a.cpp", "");
  EXPECT_THAT(jobs({"-c", "-x", "c++", source}), Not(HasSubstr("amdgcn")));
  EXPECT_THAT(jobs({"-c", "-x", "c++", "-x", "none", source}), HasSubstr("amdgcn"));
  EXPECT_THAT(jobs({"-c", source}, {{"HIP_COMPILE_CXX_AS_HIP", "0"}}), Not(HasSubstr("amdgcn")));
  EXPECT_THAT(jobs({"-c", "-x", "hip", file("a.txt", "")}), HasSubstr("amdgcn"));
}

TEST_F(Hipcc, DefaultTargetDoesNotTurnOnOpenMpOffloading) {
  EXPECT_THAT(jobs({"-fopenmp", "-c", file("a.c", "")}), Not(HasSubstr("amdgcn")));
  EXPECT_THAT(jobs({"-fopenmp", file("b.c", ""), file("c.o", "")}), Not(HasSubstr("omptarget")));
}

TEST_F(Hipcc, ValueOfAnOptionIsNotASource) {
  const Path header = file("header.cpp", "#define ANSWER 42\n");
  mustRun(hipcc(Bare + Arguments{"-E", "--cuda-host-only", "-include", header, "-isysroot", "/", "--param",
                                 "ssp-buffer-size=4", file("a.cpp", "int x = ANSWER;"), "-o", folder / "out.cpp"}));
  EXPECT_THAT(readFile(folder / "out.cpp"), HasSubstr("int x = 42;"));
}

TEST_F(Hipcc, ReadsNestedResponseFiles) {
  const Path inner = file("in ner", "\xEF\xBB\xBF--genco\r\n--offload-arch=gfx1201\r\n--regwave=stock\r\n");
  EXPECT_THAT(targetsWithKernel(compile({"@" + file("outer", "'@" + inner.string() + "'").string()}), "bare"),
              ElementsAre("gfx1201"));
}

TEST_F(Hipcc, TakesMoreThanTheSystemAllowsOnACommandLine) {
  const std::string huge = "-DHUGE=" + std::string(200'000, 'x');
  const Path source = file("a.c", "#ifndef HUGE\n#error\n#endif\nchar text[] = TEXT;");
  const Path flags = file("flags", huge + R"( '-DTEXT="a $b"')");
  EXPECT_THAT(mustRun(hipcc({"-E", "@" + flags.string(), source})).out, HasSubstr(R"(text[] = "a $b")"));
}

TEST_F(Hipcc, PassesOnRemarksAndLlvmOptions) {
  compile({"--genco", "-Rpass-analysis=kernel-resource-usage", "-mllvm", "-print-after=si-wqm"});
  EXPECT_THAT(messages, AllOf(HasSubstr("Occupancy [waves/SIMD]"), HasSubstr("IR Dump After SI Whole Quad Mode")));
}

TEST_F(Hipcc, PluginAndItsOptionsReachWhicheverProgramGeneratesCode) {
  const Arguments probe{"-shared", "-fPIC", "-mllvm", "-print-after=regwave-release-reserved-regs"};
  for (const Arguments &route :
       {Arguments{}, {"-save-temps=obj"}, {"-fgpu-rdc"}, {"-fgpu-rdc", "--offload-new-driver"}})
    for (const Arguments &option : {Arguments{"-wwm-regalloc-npm", "fast"}, {"-mllvm", "-wwm-regalloc=fast"}}) {
      SCOPED_TRACE(::testing::PrintToString(route + option));
      EXPECT_THAT(targetsWithKernel(compile(probe + route + option), "bare"), ElementsAre("gfx942"));
      EXPECT_THAT(messages, HasSubstr("IR Dump After regwave-release-reserved-regs"));
    }
}

TEST_F(Hipcc, PluginOptionsTakeEverySpelling) {
  for (const Arguments &option : {Arguments{"--vgpr-regalloc-npm=fast"},
                                  {"-mllvm", "-vgpr-regalloc-npm=fast"},
                                  {"-mllvm=-vgpr-regalloc-npm=fast"},
                                  {"-mllvm", "-vgpr-regalloc-npm", "-mllvm", "fast"},
                                  {"-mllvm", "-regalloc-npm=fast<vgpr>"}}) {
    const Arguments print{"--genco", "-print-pipeline-passes", input("bare_kernel.hip"), "-o", output};
    EXPECT_THAT(mustRun(hipcc(Bare + print + option)).out, HasSubstr("regallocfast<filter=vgpr>")) << option.back();
  }
}

TEST_F(Hipcc, InstalledRocmIsUsedAsItIs) {
  const Path rocm = std::filesystem::canonical(file("rocm/include/hip/hip_runtime.h", "").parent_path() / "../..");
  const auto usesIt = AllOf(HasSubstr((rocm / "include").string()), HasSubstr("-rpath=" + (rocm / "lib").string()),
                            HasSubstr("--enable-new-dtags"), Not(HasSubstr("hip_5_2")));
  EXPECT_THAT(jobs({input("bare_kernel.hip")}, {{"ROCM_PATH", rocm}}), usesIt);
  EXPECT_THAT(jobs({input("bare_kernel.hip"), "--rocm-path=" + rocm.string()}, {{"ROCM_PATH", "/usr"}}), usesIt);
  file("rocm/include/hip/hip_version.h", "int theirs;");
  const Path source = file("a.c", "#include <hip/hip_version.h>");
  EXPECT_THAT(mustRun(hipcc({"-E", "--rocm-path=" + rocm.string(), source})).out, HasSubstr("int theirs;"));
}

TEST_F(Hipcc, BadInputIsNamedAndWritesNothing) {
  const std::string kernel = input("bare_kernel.hip"), loop = "@" + (folder / "loop").string();
  file("loop", "'" + loop + "'");
  const std::pair<Arguments, std::string> cases[] = {
      {{}, "no input files"},
      {{folder / "absent.hip"}, "no such file or directory"},
      {{file("broken.hip", "int f() { return }")}, "broken.hip:1:18"},
      {{kernel, "--offload-arch=gfx9999"}, "gfx9999"},
      {{kernel, "--regwave=mfma,arrays"}, "'arrays' is not a feature; type stock, all, or some of vgpr-arrays,mfma"},
      {{kernel, "--regwave="}, "'' is not a feature"},
      {{kernel, "--regwave=stock,remat"}, "'stock' is not a feature"},
      {{kernel, "-fgpu-rdc", "-c", "-sgpr-regalloc-npm=slow"}, "unknown allocator 'slow'"},
      {{kernel, "--rocm-path=" + (folder / "absent").string()}, "absent', which is not a folder"},
      {{kernel, "--llc=/bin/false"}, "/bin/false ended with status 1"},
      {{kernel, loop}, "recursive expansion"},
  };
  for (const auto &[arguments, message] : cases) {
    const ProcessResult result = runCaptured(hipcc(Bare + Arguments{"-o", output} + arguments));
    EXPECT_NE(result.status, 0) << message;
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_FALSE(exists(output)) << message;
  }
}

TEST(Drivers, VersionNamesRegwaveAndThenTheStockProgram) {
  EXPECT_THAT(mustRun(hipcc({"--version"})).out, AllOf(StartsWith("regwave-hipcc "), HasSubstr("clang version 22")));
  EXPECT_THAT(mustRun({builtPath("bin/regwave-llc"), {"--version"}}).out,
              AllOf(StartsWith("regwave-llc "), HasSubstr("LLVM version 22")));
}

TEST(Llc, CodeThatNoFeatureAppliesToIsStocks) {
  for (const char *level : {"-O0", "-O2"})
    for (const char *mode : {"--regwave=stock", "--regwave=all", "--regwave=remat,vgpr-arrays"})
      EXPECT_EQ(mustRun(llc(input("calls.ll"), {level, mode})).out, mustRun(stockLlc(input("calls.ll"), {level})).out)
          << level << mode;
}

TEST(Llc, TakesOptionsAfterMllvm) {
  EXPECT_THAT(mustRun(llc(input("calls.ll"), {"-mllvm", "-print-after=si-wqm"})).err, HasSubstr("IR Dump After"));
}

TEST(Llc, WritesNothingIfTheOtherLlcFails) {
  TemporaryDirectory folder;
  EXPECT_EQ(runCaptured(llc(input("calls.ll"), {"--llc=/bin/false", "-o", folder / "out"})).status, 1);
  EXPECT_FALSE(exists(folder / "out"));
}

TEST(Llc, BadInputIsNamed) {
  TemporaryDirectory folder;
  writeFile(folder / "cut.ll", readFile(input("calls.ll")).substr(0, 300));
  for (const Path &path : {folder / "cut.ll", folder / "absent.ll", builtPath("bin/regwave-llc")}) {
    const ProcessResult result = runCaptured(llc(path, {}));
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(path.string()));
  }
}

} // namespace
} // namespace regwave::testing
