#include "target/code_object.h"
#include "target/fat_binary.h"
#include "tests/testing.h"

#include <gmock/gmock.h>
#include <random>

namespace regwave::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view Ir = R"(
@counter = protected addrspace(1) global i32 7
@pointer = protected addrspace(1) global ptr addrspace(1) @counter
@tile = addrspace(3) global [100 x i32] poison
define amdgpu_kernel void @_Z4fillPic(ptr addrspace(1) %out, i8 %index) "amdgpu-flat-work-group-size"="1,128" {
  %slot = getelementptr i32, ptr addrspace(3) @tile, i8 %index
  %value = load volatile i32, ptr addrspace(3) %slot
  store i32 %value, ptr addrspace(1) %out
  ret void
})";

std::string bundleOf(const std::string &gfx942, const std::string &gfx90a, bool compress) {
  TemporaryDirectory folder;
  writeFile(folder / "a", gfx942);
  writeFile(folder / "b", gfx90a);
  std::vector<std::string> arguments = {
      "-type=o",
      "-targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx942,hip-amdgcn-amd-amdhsa--gfx90a:xnack-",
      "-input=/dev/null",
      "-input=" + (folder / "a").string(),
      "-input=" + (folder / "b").string(),
      "-output=" + (folder / "out").string()};
  if (compress) arguments.emplace_back("-compress");
  mustRun({llvmTool("clang-offload-bundler"), arguments});
  return readFile(folder / "out");
}

TEST(CodeObject, DescribesKernelsSymbolsAndRelocations) {
  const CodeObject code = readCodeObject(compileIr(Ir), "test");
  const Kernel *kernel = code.findKernel("_Z4fillPic");
  ASSERT_TRUE(kernel);
  EXPECT_EQ(kernel->readableName(), "fill(int*, char)");
  EXPECT_EQ(kernel->resources.ldsBytes, 400u);
  EXPECT_EQ(kernel->resources.maxWorkgroupSize, 128u);
  EXPECT_EQ(kernel->arguments[1].offset, 8u);
  EXPECT_EQ(kernel->arguments[1].size, 1u);
  EXPECT_TRUE(kernel->arguments[2].isHidden());
  ASSERT_EQ(code.relocations.size(), 1u);
  EXPECT_EQ(code.relocations[0].address, code.findSymbol("pointer")->address);
  EXPECT_EQ(code.relocations[0].target, code.findSymbol("counter")->address);
}

TEST(CodeObject, RefusesForeignFilesAndTargets) {
  auto refusal = [](const std::string &bytes) { return errorOf([&] { readCodeObject(bytes, "input"); }); };
  EXPECT_THAT(refusal("#!/bin/sh").what(), HasSubstr("input: not a code object"));
  EXPECT_THAT(refusal(readFile("/bin/true")).what(), HasSubstr("not a code object for amdgcn"));
  const Error older = refusal(compileIr(Ir, {"-mcpu=gfx906"}));
  EXPECT_EQ(older.status, Status::Unsupported);
  EXPECT_THAT(older.what(), HasSubstr("input: unsupported target 'gfx906'"));
}

TEST(FatBinary, AllocatesNothingForASizeThatACompressedBundleCannotHold) {
  // Version 2, Zstandard, 28 bytes that claim 2 GiB, a hash and the payload.
  const std::string bundle("CCOB\2\0\1\0\x1c\0\0\0\0\0\0\x80"
                           "hashhash"
                           "data",
                           28);
  EXPECT_THAT(errorOf([&] { findDeviceImages(bundle, "test"); }).what(), ::testing::HasSubstr("claims more"));
}

TEST(FatBinary, FindsEachTargetOfPlainAndCompressedBundles) {
  const std::string first = compileIr(Ir), second = compileIr(Ir, {"-mcpu=gfx90a"});
  for (bool compress : {false, true}) {
    const std::string bundle = bundleOf(first, second, compress);
    const std::vector<DeviceImage> images = findDeviceImages(bundle + std::string(5, '\0') + bundle, "test");
    ASSERT_EQ(images.size(), 4u);
    EXPECT_EQ(images[0].targetId, "gfx942");
    EXPECT_EQ(images[0].bytes, first);
    EXPECT_EQ(images[3].targetId, "gfx90a:xnack-");
    EXPECT_EQ(images[3].bytes, second);
    EXPECT_EQ(deviceBinaryAt(bundle.data()).size(), bundle.size());
  }
  EXPECT_EQ(deviceBinaryAt(first.data()).size(), first.size());
  EXPECT_TRUE(findDeviceImages(readFile("/bin/true"), "test").empty());
}

TEST(FatBinary, EveryTruncationIsBadInput) {
  const std::string code = compileIr(Ir);
  for (const std::string &whole : {code, bundleOf(code, code, false), bundleOf(code, code, true)})
    for (size_t size = 0; size < whole.size(); size += 7)
      ASSERT_EQ(errorOf([&] { findDeviceImages(whole.substr(0, size), "test"); }).status, Status::BadInput) << size;
}

TEST(CodeObject, DamageIsRefusedOrLeavesEveryOffsetInRange) {
  const std::string whole = compileIr(Ir);
  std::mt19937 random(1);
  unsigned refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string bytes = whole;
    for (int flip = 0; flip < 3; ++flip) bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      const CodeObject code = readCodeObject(bytes, "test");
      for (const CodeObject::Segment &segment : code.segments)
        ASSERT_LE(segment.fileOffset + segment.fileSize, bytes.size());
      for (const CodeObject::Relocation &entry : code.relocations) ASSERT_LE(entry.address + 8, code.imageSize);
    } catch (const Error &) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0u);
}

} // namespace
} // namespace regwave::testing
