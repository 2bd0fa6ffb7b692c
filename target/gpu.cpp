#include "target/gpu.h"

#include "support/error.h"

#include "llvm/TargetParser/TargetParser.h"

namespace regwave {
namespace {

constexpr unsigned KiB = 1024;

// clang-format off
constexpr Gpu Gpus[] = {
  // name     architecture         ELF   wave  waves  VGPRs granule SGPRs file  LDS/group  LDS/CU     granule
  {"gfx90a",  Architecture::Cdna2, 0x3f, 64,   8,     512,  8,      102,  800,  64 * KiB,  64 * KiB,  512},
  {"gfx942",  Architecture::Cdna3, 0x4c, 64,   8,     512,  8,      102,  800,  64 * KiB,  64 * KiB,  512},
  {"gfx950",  Architecture::Cdna4, 0x4f, 64,   8,     512,  8,      102,  800,  160 * KiB, 160 * KiB, 1280},
  {"gfx1100", Architecture::Rdna3, 0x41, 32,   16,    768,  12,     106,  0,    64 * KiB,  128 * KiB, 1024},
  {"gfx1200", Architecture::Rdna4, 0x48, 32,   16,    768,  12,     106,  0,    64 * KiB,  128 * KiB, 1024},
  {"gfx1201", Architecture::Rdna4, 0x4e, 32,   16,    768,  12,     106,  0,    64 * KiB,  128 * KiB, 1024},
};
// clang-format on

std::string_view withoutFeatures(std::string_view targetId) { return targetId.substr(0, targetId.find(':')); }

} // namespace

std::span<const Gpu> allGpus() { return Gpus; }

const Gpu *findGpu(std::string_view targetId) {
  for (const Gpu &gpu : Gpus)
    if (gpu.name == withoutFeatures(targetId)) return &gpu;
  return nullptr;
}

const Gpu &gpuNamed(std::string_view targetId) {
  if (const Gpu *gpu = findGpu(targetId)) return *gpu;
  const bool isReal = llvm::AMDGPU::parseArchAMDGCN(withoutFeatures(targetId)) != llvm::AMDGPU::GK_NONE;
  std::string message =
      (isReal ? "unsupported target '" : "unknown target '") + std::string(targetId) + "'; use one of";
  for (const Gpu &gpu : Gpus) message.append(" ").append(gpu.name);
  throw Error(isReal ? Status::Unsupported : Status::BadInput, message);
}

} // namespace regwave
