#include "target/occupancy.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace regwave {
namespace {

constexpr unsigned CdnaSgprFile = 800;
constexpr unsigned CdnaExtraSgprs = 6; // VCC, FLAT_SCRATCH and XNACK_MASK
constexpr unsigned RdnaExtraSgprs = 2; // VCC

unsigned waveSlots(const Gpu &gpu) { return gpu.maxWavesPerSimd * Gpu::SimdsPerComputeUnit; }

unsigned wavesByVgprs(const Gpu &gpu, const ResourceUse &use) {
  const unsigned granule = gpu.vgprGranule(use.waveSize);
  const unsigned allocated = llvm::alignTo(std::max(use.vectorRegisters, 1u), granule);
  return std::clamp(gpu.vgprFile(use.waveSize) / allocated, 1u, gpu.maxWavesPerSimd);
}

unsigned wavesBySgprs(const Gpu &gpu, const ResourceUse &use) {
  if (!gpu.isCdna()) return gpu.maxWavesPerSimd;
  return std::clamp(CdnaSgprFile / std::max(use.sgprs, 1u), 1u, gpu.maxWavesPerSimd);
}

unsigned groupsThatFit(const Gpu &gpu, unsigned ldsBytes, unsigned wavesPerGroup) {
  unsigned groups = std::min(waveSlots(gpu) / wavesPerGroup, gpu.ldsPerComputeUnit / std::max(ldsBytes, 1u));
  return wavesPerGroup == 1 ? groups : std::min(groups, gpu.barriersPerComputeUnit);
}

// Like LLVM, this tries both ends of the range of sizes, and lets the small end grow into the slots that it leaves.
unsigned wavesByWorkgroups(const Gpu &gpu, const ResourceUse &use, unsigned ldsBytes) {
  const unsigned small = llvm::divideCeil(use.minWorkgroupSize, use.waveSize);
  const unsigned large = llvm::divideCeil(use.maxWorkgroupSize, use.waveSize);
  const unsigned smallGroups = groupsThatFit(gpu, ldsBytes, small);
  if (smallGroups == 0) return 1;
  unsigned waves = large * groupsThatFit(gpu, ldsBytes, large);
  if (waves < small * smallGroups) waves = smallGroups * std::min(large, waveSlots(gpu) / smallGroups);
  return std::clamp(llvm::divideCeil(waves, Gpu::SimdsPerComputeUnit), 1u, gpu.maxWavesPerSimd);
}

} // namespace

Occupancy occupancy(const Gpu &gpu, const ResourceUse &use) {
  return std::min({Occupancy{gpu.maxWavesPerSimd, OccupancyLimit::Hardware},
                   Occupancy{wavesByWorkgroups(gpu, use, 0), OccupancyLimit::WorkgroupSize},
                   Occupancy{wavesByWorkgroups(gpu, use, use.ldsBytes), OccupancyLimit::Lds},
                   Occupancy{wavesByVgprs(gpu, use), OccupancyLimit::Vgprs},
                   Occupancy{wavesBySgprs(gpu, use), OccupancyLimit::Sgprs}},
                  [](Occupancy a, Occupancy b) { return a.waves < b.waves; });
}

unsigned residentWorkgroups(const Gpu &gpu, const ResourceUse &use) {
  const unsigned wavesPerGroup = llvm::divideCeil(use.maxWorkgroupSize, use.waveSize);
  const unsigned slots = std::min(wavesByVgprs(gpu, use), wavesBySgprs(gpu, use)) * Gpu::SimdsPerComputeUnit;
  return std::min(slots / wavesPerGroup, groupsThatFit(gpu, use.ldsBytes, wavesPerGroup));
}

unsigned vectorRegisters(unsigned vgprs, unsigned agprs) { return agprs ? llvm::alignTo(vgprs, 4u) + agprs : vgprs; }

unsigned vectorRegisterBudget(const Gpu &gpu, unsigned waveSize, unsigned waves) {
  const unsigned granule = gpu.vgprGranule(waveSize);
  const unsigned addressable = Gpu::AddressableVgprs * (gpu.hasAgprs() ? 2 : 1);
  return std::min(gpu.vgprFile(waveSize) / waves / granule * granule, addressable);
}

unsigned sgprBudget(const Gpu &gpu, unsigned waves) {
  if (!gpu.isCdna()) return gpu.addressableSgprs + RdnaExtraSgprs;
  return std::min(CdnaSgprFile / waves, gpu.addressableSgprs + CdnaExtraSgprs);
}

std::string_view nameOf(OccupancyLimit limit) {
  constexpr std::string_view Names[] = {"hardware", "VGPRs", "SGPRs", "LDS", "workgroup size"};
  return Names[static_cast<int>(limit)];
}

} // namespace regwave
