#include "simulator/host_isa.h"

#include <cstdlib>

namespace regwave::sim {

bool useAvx2() {
#ifdef __x86_64__
  // A HIP program may launch from a static constructor, before the compiler's own initialisation has run.
  static const bool use = (__builtin_cpu_init(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                                                     __builtin_cpu_supports("fma") && !std::getenv("REGWAVE_PORTABLE"));
  return use;
#else
  return false;
#endif
}

} // namespace regwave::sim
