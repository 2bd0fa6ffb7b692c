// Facts about each GPU, from AMD's ISA manuals and LLVM's AMDGPUUsage.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace regwave {

enum class Architecture { Cdna2, Cdna3, Cdna4, Rdna3, Rdna4 };

/// A "compute unit" here is what one workgroup runs on: a CU on CDNA and a workgroup processor on RDNA.
struct Gpu {
  std::string_view name;
  Architecture architecture;
  unsigned elfMachine; ///< EF_AMDGPU_MACH in a code object's header.
  unsigned defaultWaveSize;
  unsigned maxWavesPerSimd;
  unsigned wave64VgprFile; ///< Vector registers that a SIMD's waves share, AGPRs included. Wave32 has twice as many.
  unsigned wave64VgprGranule;
  unsigned addressableSgprs;
  unsigned sgprFile; ///< Scalar registers that a SIMD's waves share. 0 if each wave has its own.
  unsigned ldsPerWorkgroup;
  unsigned ldsPerComputeUnit;
  unsigned ldsGranule;

  static constexpr unsigned SimdsPerComputeUnit = 4;
  static constexpr unsigned MaxWorkgroupSize = 1024;
  static constexpr unsigned AddressableVgprs = 256;

  bool isCdna() const { return architecture <= Architecture::Cdna4; }
  bool hasAgprs() const { return isCdna(); }
  unsigned vgprFile(unsigned waveSize) const { return wave64VgprFile * (64 / waveSize); }
  unsigned vgprGranule(unsigned waveSize) const { return wave64VgprGranule * (64 / waveSize); }
};

/// The target wherever the user names none.
constexpr const char *DefaultTarget = "gfx942";

std::span<const Gpu> allGpus();

/// Null if the GPU is not in the table. Features after a colon, as in "gfx942:xnack-", are ignored.
const Gpu *findGpu(std::string_view targetId);

/// Like findGpu, but throws: as unsupported for a real GPU that is not in the table, else as bad input.
const Gpu &gpuNamed(std::string_view targetId);

} // namespace regwave
