#include "host/hip/runtime.h"

#include <utility>

using namespace regwave::hip;

hipError_t hipGetLastError() { return std::exchange(lastError(), hipSuccess); }
hipError_t hipPeekAtLastError() { return lastError(); }

const char *hipGetErrorName(hipError_t error) {
  // Where two names share a code, the header gives the current one first.
  static constexpr std::pair<hipError_t, const char *> Names[] = {
#include "error_names.inc"
  };
  for (auto [code, name] : Names)
    if (code == error) return name;
  return "hipErrorUnknown";
}

// HIP 5.2 describes an error by its name too.
const char *hipGetErrorString(hipError_t error) { return hipGetErrorName(error); }
