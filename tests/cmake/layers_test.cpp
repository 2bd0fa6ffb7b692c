// The order of the folders, as the build of a small tree enforces it.
#include "tests/host/commands.h"

namespace regwave::testing {
namespace {

class Layers : public ::testing::Test {
protected:
  void SetUp() override {
    writeFile(tree / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(small NONE)\ninclude(\"" +
                                           sourcePath("cmake/Layers.cmake").string() + "\")\n");
    writeFile(tree / "simulator/isa/add.cpp", "#include \"target/gpu.h\"\n// #include \"host/launch/records.h\"\n");
    writeFile(tree / "host/runtime/copy.cpp", "#include \"../launch/records.h\"\n#include <hip/hip_runtime.h>\n");
    mustRun({REGWAVE_CMAKE, {"-G", REGWAVE_GENERATOR, "-S", tree, "-B", folder / "build"}});
    ASSERT_TRUE(ends(build(), 0, "Checking the includes"));
  }

  ProcessResult build() const { return runCaptured({REGWAVE_CMAKE, {"--build", folder / "build"}}); }

  /// A file system's clock may not have moved since the last build, so the dates are set.
  ProcessResult buildWith(const std::string &name, const std::string &text) const {
    const Path file = tree / name;
    const bool isNew = !exists(file);
    writeFile(file, text);
    last_write_time(isNew ? file.parent_path() : file,
                    std::filesystem::file_time_type::clock::now() + std::chrono::seconds(2));
    return build();
  }

  const TemporaryDirectory folder;
  const Path tree = folder / "my tree";
};

TEST_F(Layers, AreNotCheckedAgainWhileNothingChanges) { EXPECT_FALSE(ends(build(), 0, "Checking the includes")); }

TEST_F(Layers, AnUpwardIncludeFailsTheBuildUntilItIsGone) {
  const std::string file = "host/runtime/copy.cpp";
  for (const std::string header : {"host/harness/cell.h", "../harness/cell.h"}) {
    const ProcessResult result = buildWith(file, "#include <vector> // [\n #  include \"" + header + "\"\n");
    EXPECT_NE(result.status, 0);
    EXPECT_TRUE(
        ends(result, result.status, file + " includes " + header + ": host/runtime/ may not use host/harness/"));
  }
  EXPECT_NE(build().status, 0);
  EXPECT_EQ(buildWith(file, "#include \"host/runtime/probe/memory.h\"\n").status, 0);
}

TEST_F(Layers, TheSimulatorKnowsNeitherHipNorThePipeline) {
  const ProcessResult result =
      buildWith("simulator/isa/new.h", "#include \"pipeline/plan/plan.h\"\n#include <hip/hip_runtime.h>\n");
  EXPECT_NE(result.status, 0);
  for (const std::string header : {"pipeline/plan/plan.h", "hip/hip_runtime.h"})
    EXPECT_TRUE(ends(result, result.status, "simulator/isa/new.h includes " + header + ": simulator/ knows neither"));
}

TEST_F(Layers, ASourceOutsideThemIsRefused) {
  const ProcessResult result = buildWith("host/stray.h", "");
  EXPECT_NE(result.status, 0);
  EXPECT_TRUE(ends(result, result.status, "host/stray.h is in none of the folders"));
}

} // namespace
} // namespace regwave::testing
