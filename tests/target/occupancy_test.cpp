#include "target/card.h"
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

void expectSameRemarks(const Gpu &gpu, bool cuMode) {
  constexpr unsigned Count = 120;
  const std::regex remark(R"(Occupancy \[waves/SIMD\]: (\d+))");
  std::string remarks;
  std::vector<std::string> flags = {"-mcpu=" + std::string(gpu.name), "-pass-remarks-analysis=kernel-resource-usage"};
  if (cuMode) flags.emplace_back("-mattr=+cumode");
  const CodeObject code = readCodeObject(compileIr(kernelsWithRandomResources(gpu, Count), flags, &remarks), "test");
  ASSERT_EQ(code.gpu, &gpu);
  ASSERT_EQ(code.kernels.size(), Count);
  std::sregex_iterator expected(remarks.begin(), remarks.end(), remark);
  for (const Kernel &kernel : code.kernels) {
    const ResourceUse &use = kernel.resources;
    EXPECT_EQ(use.cuMode, cuMode);
    EXPECT_EQ(occupancyInRemark(gpu, use), std::stoul((*expected++)[1]))
        << gpu.name << ": " << use.vectorRegisters << " VGPRs, " << use.sgprs << " SGPRs, " << use.ldsBytes
        << " bytes of LDS, up to " << use.maxWorkgroupSize << " work-items";
  }
}

TEST(Occupancy, KnowsLlvmsRemarkOnEveryGpu) {
  for (const Gpu &gpu : allGpus()) expectSameRemarks(gpu, /*cuMode=*/false);
  expectSameRemarks(gpuNamed("gfx1100"), /*cuMode=*/true);
}

// ROCm/rocm-systems pull request 10618 reports that a gfx942 holds 28 waves of 92 SGPRs on a compute unit.
TEST(Occupancy, ChargesSgprsInSixteensAndForTheTrapHandler) {
  for (const char *name : {"gfx90a", "gfx942", "gfx950"}) {
    const Gpu &gpu = gpuNamed(name);
    for (const auto &[sgprs, waves] : {std::pair(80u, 8u), {81, 7}, {96, 7}, {97, 6}, {108, 6}})
      EXPECT_EQ(occupancy(gpu, {.sgprs = sgprs}).waves, waves) << name << ": " << sgprs;
    EXPECT_EQ(residentWorkgroups(gpu, {.sgprs = 92, .maxWorkgroupSize = 64}), 28u);
    EXPECT_EQ(occupancy(gpu, {.sgprs = 80, .allocatedSgprs = 88}).waves, 7u);
  }
  EXPECT_EQ(occupancy(gpuNamed("gfx1201"), {.waveSize = 32, .sgprs = 108}).waves, 16u);
}

// Each size is the most whole granules, by the GPU's manual, of which a compute unit has that many times as much.
TEST(Occupancy, GivesOutLdsInGranules) {
  for (const auto &[name, bytes, groups] : {std::tuple("gfx90a", 25 * 512u, 5u),
                                            {"gfx942", 25 * 512, 5},
                                            {"gfx950", 25 * 1280, 5},
                                            {"gfx1100", 25 * 1024, 5},
                                            {"gfx1201", 42 * 1024, 3}}) {
    const Gpu &gpu = gpuNamed(name);
    EXPECT_EQ(residentWorkgroups(gpu, {.ldsBytes = bytes, .maxWorkgroupSize = 256}), groups) << name;
    EXPECT_EQ(occupancy(gpu, {.ldsBytes = bytes + 1, .maxWorkgroupSize = 256}).waves, groups - 1) << name;
  }
}

TEST(Occupancy, KeepsAWorkgroupToHalfAProcessorInCuMode) {
  const Gpu &gpu = gpuNamed("gfx1100");
  ResourceUse use{.waveSize = 32, .ldsBytes = 40 << 10, .maxWorkgroupSize = 256};
  EXPECT_EQ(residentWorkgroups(gpu, use), 3u);
  EXPECT_EQ(occupancy(gpu, use).waves, 6u);
  use.cuMode = true;
  EXPECT_EQ(residentWorkgroups(gpu, use), 2u);
  EXPECT_EQ(occupancy(gpu, use).waves, 4u);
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
  EXPECT_EQ(sgprBudget(gpu, 8), 80u);
  EXPECT_EQ(sgprBudget(gpu, 7), 96u);
  EXPECT_EQ(sgprBudget(gpu, 6), 108u);
}

TEST(Occupancy, OnlyWholeWorkgroupsAreResident) {
  const Gpu &gpu = gpuNamed("gfx942");
  // 5 waves on each of 4 SIMDs hold one workgroup of 16 waves, or five of 4.
  EXPECT_EQ(residentWorkgroups(gpu, {.vectorRegisters = 96, .maxWorkgroupSize = 1024}), 1u);
  EXPECT_EQ(residentWorkgroups(gpu, {.vectorRegisters = 96, .maxWorkgroupSize = 256}), 5u);
  EXPECT_EQ(residentWorkgroups(gpu, {.ldsBytes = 20000, .maxWorkgroupSize = 64}), 3u);

  const ResourceUse fixedSize{.vectorRegisters = 72, .minWorkgroupSize = 1024};
  EXPECT_EQ(occupancy(gpu, fixedSize).waves, 4u);
  EXPECT_EQ(occupancy(gpu, fixedSize).limit, OccupancyLimit::Vgprs);
  EXPECT_EQ(occupancyStep(gpu, fixedSize, 5), 8u);
  EXPECT_EQ(occupancyStep(gpu, {.ldsBytes = 13100, .maxWorkgroupSize = 256}, 5), 0u);
}

TEST(Cards, OneThatStatesNoMemoryHasThatOfItsGpusDefault) {
  const TemporaryDirectory folder;
  std::string text = readFile(sourcePath("target/cards/mi210.yaml"));
  text = std::regex_replace(text, std::regex("memory_gibibytes.*\n"), "");
  writeFile(folder / "card", std::regex_replace(text, std::regex("gfx90a"), "gfx1100"));
  EXPECT_EQ(cardNamed(folder / "card").memoryGibibytes, 24u);
}

TEST(Gpus, AnUnknownNameIsBadInputAndARealOneIsUnsupported) {
  EXPECT_EQ(gpuNamed("gfx90a:xnack-").name, "gfx90a");
  EXPECT_EQ(errorOf([] { gpuNamed("gfx9999"); }).status, Status::BadInput);
  EXPECT_EQ(errorOf([] { gpuNamed("gfx1030"); }).status, Status::Unsupported);
}

} // namespace
} // namespace regwave::testing
