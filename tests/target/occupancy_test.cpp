#include "target/code_object.h"
#include "tests/testing.h"

#include <gtest/gtest.h>
#include <random>
#include <regex>
#include <sstream>

namespace regwave::testing {
namespace {

/// Kernels that do nothing but hold registers and LDS.
std::string kernelsWithRandomResources(const Gpu &gpu, unsigned count) {
  std::mt19937 random(gpu.elfMachine);
  auto below = [&](unsigned bound) { return static_cast<unsigned>(random() % bound); };
  std::ostringstream ir;
  for (unsigned i = 0; i < count; ++i) {
    ir << "@lds" << i << " = addrspace(3) global [" << (below(2) ? 0 : 4 << below(14)) + below(1000)
       << " x i8] poison\n"
       << "define amdgpu_kernel void @k" << i << "() \"amdgpu-flat-work-group-size\"=\"1," << 1 + below(1024) << "\""
       << (below(8) ? "" : " \"amdgpu-waves-per-eu\"=\"1,4\"") << " {\n"
       << "  call void asm sideeffect \"\", \"v,~{v" << below(below(2) ? 32 : 250) << "},~{s" << below(102) << "}"
       << (gpu.hasAgprs() && !below(4) ? ",~{a" + std::to_string(below(100)) + "}" : "") << "\"(ptr addrspace(3) @lds"
       << i << ")\n  ret void\n}\n";
  }
  return ir.str();
}

TEST(Occupancy, AgreesWithLlvmOnEveryGpu) {
  constexpr unsigned Count = 120;
  const std::regex remark(R"(Occupancy \[waves/SIMD\]: (\d+))");
  for (const Gpu &gpu : allGpus()) {
    std::string remarks;
    const std::vector<std::string> flags = {"-mcpu=" + std::string(gpu.name),
                                            "-pass-remarks-analysis=kernel-resource-usage"};
    const CodeObject code = readCodeObject(compileIr(kernelsWithRandomResources(gpu, Count), flags, &remarks), "test");
    ASSERT_EQ(code.gpu, &gpu);
    ASSERT_EQ(code.kernels.size(), Count);
    std::sregex_iterator expected(remarks.begin(), remarks.end(), remark);
    for (const Kernel &kernel : code.kernels) {
      const ResourceUse &use = kernel.resources;
      EXPECT_EQ(occupancy(gpu, use).waves, std::stoul((*expected++)[1]))
          << gpu.name << ": " << use.vectorRegisters << " VGPRs, " << use.sgprs << " SGPRs, " << use.ldsBytes
          << " bytes of LDS, up to " << use.maxWorkgroupSize << " work-items";
    }
  }
}

TEST(Occupancy, NamesItsLimit) {
  const Gpu &gpu = gpuNamed("gfx942");
  EXPECT_EQ(occupancy(gpu, {.vectorRegisters = 64}).limit, OccupancyLimit::Hardware);
  EXPECT_EQ(occupancy(gpu, {.vectorRegisters = 65}).limit, OccupancyLimit::Vgprs);
  EXPECT_EQ(occupancy(gpu, {.sgprs = 101}).limit, OccupancyLimit::Sgprs);
  EXPECT_EQ(occupancy(gpu, {.ldsBytes = 40000}).limit, OccupancyLimit::Lds);
  EXPECT_EQ(occupancy(gpu, {.minWorkgroupSize = 768, .maxWorkgroupSize = 768}).limit, OccupancyLimit::WorkgroupSize);
}

TEST(Occupancy, BudgetsAreTheLastCountsThatFit) {
  const Gpu &gpu = gpuNamed("gfx942");
  for (unsigned waves = 2; waves <= 8; ++waves) {
    const unsigned budget = vectorRegisterBudget(gpu, 64, waves);
    EXPECT_EQ(occupancy(gpu, {.vectorRegisters = budget}).waves, waves);
    EXPECT_LT(occupancy(gpu, {.vectorRegisters = budget + 1}).waves, waves);
  }
  EXPECT_EQ(sgprBudget(gpu, 8), 100u);
}

TEST(Occupancy, OnlyWholeWorkgroupsAreResident) {
  const Gpu &gpu = gpuNamed("gfx942");
  // 5 waves on each of 4 SIMDs hold one workgroup of 16 waves, or five of 4.
  EXPECT_EQ(residentWorkgroups(gpu, {.vectorRegisters = 96, .maxWorkgroupSize = 1024}), 1u);
  EXPECT_EQ(residentWorkgroups(gpu, {.vectorRegisters = 96, .maxWorkgroupSize = 256}), 5u);
  EXPECT_EQ(residentWorkgroups(gpu, {.ldsBytes = 20000, .maxWorkgroupSize = 64}), 3u);
}

TEST(Gpus, AnUnknownNameIsBadInputAndARealOneIsUnsupported) {
  EXPECT_EQ(gpuNamed("gfx90a:xnack-").name, "gfx90a");
  EXPECT_EQ(errorOf([] { gpuNamed("gfx9999"); }).status, Status::BadInput);
  EXPECT_EQ(errorOf([] { gpuNamed("gfx1030"); }).status, Status::Unsupported);
}

} // namespace
} // namespace regwave::testing
