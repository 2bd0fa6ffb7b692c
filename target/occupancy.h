// How many waves of a kernel fit on one SIMD. These are the hardware's rules, which docs/occupancy.md gives with their
// sources. LLVM 22 has other formulas, which promise some waves that do not fit.
#pragma once

#include "target/gpu.h"

namespace regwave {

struct ResourceUse {
  unsigned waveSize = 64;
  unsigned vectorRegisters = 0; ///< VGPRs and AGPRs together; see vectorRegisters().
  unsigned sgprs = 0;           ///< With VCC and the other registers that the hardware sets aside.
  unsigned allocatedSgprs = 0;  ///< What the kernel's descriptor asks for. It counts where it is more.
  unsigned ldsBytes = 0;
  unsigned minWorkgroupSize = 1;
  unsigned maxWorkgroupSize = Gpu::MaxWorkgroupSize;
  bool cuMode = false; ///< RDNA only: a workgroup keeps to one half of a workgroup processor.

  /// The parts of a compute unit, each with its own SIMDs and LDS, that no workgroup straddles.
  unsigned partsOfUnit() const { return cuMode ? 2 : 1; }
};

enum class OccupancyLimit { Hardware, Vgprs, Sgprs, Lds, WorkgroupSize };

struct Occupancy {
  unsigned waves;
  OccupancyLimit limit;
};

/// The waves on the fullest SIMD, in whole workgroups of the best allowed size.
Occupancy occupancy(const Gpu &gpu, const ResourceUse &use);

/// The least occupancy of `waves` or more that other numbers of registers would give the kernel. 0 if there is none.
unsigned occupancyStep(const Gpu &gpu, const ResourceUse &use, unsigned waves);

/// What LLVM 22's kernel-resource-usage remark says. It is for showing, and decides nothing.
unsigned occupancyInRemark(const Gpu &gpu, const ResourceUse &use);

/// Whole workgroups of exactly `use.maxWorkgroupSize` work-items that one compute unit holds.
unsigned residentWorkgroups(const Gpu &gpu, const ResourceUse &use);

/// The LDS that a workgroup takes if it asks for `bytes`.
unsigned allocatedLds(const Gpu &gpu, unsigned bytes);

/// AGPRs follow the VGPRs in one file, on a boundary of four.
unsigned vectorRegisters(unsigned vgprs, unsigned agprs);

/// The most vector registers, or SGPRs in the sense of ResourceUse, that still allow `waves` waves.
unsigned vectorRegisterBudget(const Gpu &gpu, unsigned waveSize, unsigned waves);
unsigned sgprBudget(const Gpu &gpu, unsigned waves);

std::string_view nameOf(OccupancyLimit limit);

} // namespace regwave
