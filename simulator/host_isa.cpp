#include "simulator/host_isa.h"

#include "support/error.h"

#include <algorithm>
#include <cstdlib>

namespace regwave::sim {
namespace {

HostIsa bestOfCpu() {
#ifdef __x86_64__
  // A HIP program may launch from a static constructor, before the compiler's own initialisation has run.
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return HostIsa::Avx512;
  if (__builtin_cpu_supports("x86-64-v3")) return HostIsa::Avx2;
#endif
  return HostIsa::Portable;
}

HostIsa mostAllowed() {
  const char *given = std::getenv("REGWAVE_HOST_ISA");
  const std::string name = given ? given : "";
  if (name.empty() || name == "avx512") return HostIsa::Avx512;
  if (name == "avx2") return HostIsa::Avx2;
  if (name == "portable") return HostIsa::Portable;
  throw Error(Status::BadInput, "REGWAVE_HOST_ISA must be portable, avx2 or avx512, not '" + name + "'");
}

} // namespace

HostIsa hostIsa() {
  static const HostIsa chosen = std::min(bestOfCpu(), mostAllowed());
  return chosen;
}

} // namespace regwave::sim
