// How many waves of a kernel fit on one SIMD, by the rules behind clang's kernel-resource-usage remark.
#pragma once

#include "target/gpu.h"

namespace regwave {

struct ResourceUse {
  unsigned waveSize = 64;
  unsigned vectorRegisters = 0; ///< VGPRs and AGPRs together; see vectorRegisters().
  unsigned sgprs = 0;           ///< With VCC and the other registers that the hardware sets aside.
  unsigned ldsBytes = 0;
  unsigned minWorkgroupSize = 1;
  unsigned maxWorkgroupSize = Gpu::MaxWorkgroupSize;
};

enum class OccupancyLimit { Hardware, Vgprs, Sgprs, Lds, WorkgroupSize };

struct Occupancy {
  unsigned waves;
  OccupancyLimit limit;
};

/// The best case over the allowed workgroup sizes.
Occupancy occupancy(const Gpu &gpu, const ResourceUse &use);

/// Whole workgroups of exactly `use.maxWorkgroupSize` work-items that one compute unit holds.
unsigned residentWorkgroups(const Gpu &gpu, const ResourceUse &use);

/// AGPRs follow the VGPRs in one file, on a boundary of four.
unsigned vectorRegisters(unsigned vgprs, unsigned agprs);

/// The most vector registers, or SGPRs in the sense of ResourceUse, that still allow `waves` waves.
unsigned vectorRegisterBudget(const Gpu &gpu, unsigned waveSize, unsigned waves);
unsigned sgprBudget(const Gpu &gpu, unsigned waves);

std::string_view nameOf(OccupancyLimit limit);

} // namespace regwave
