#include "host/runtime/runtime.h"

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

// HIP 5.2 describes an error by its name. Programs compare later versions' words for the common ones.
const char *hipGetErrorString(hipError_t error) {
  if (hipMajor() < 6) return hipGetErrorName(error);
  switch (error) {
  case hipSuccess: return "no error";
  case hipErrorInvalidValue: return "invalid argument";
  case hipErrorOutOfMemory: return "out of memory";
  case hipErrorInvalidConfiguration: return "invalid configuration argument";
  case hipErrorInvalidDevice: return "invalid device ordinal";
  case hipErrorInvalidDeviceFunction: return "invalid device function";
  case hipErrorInvalidHandle: return "invalid resource handle";
  case hipErrorLaunchFailure: return "unspecified launch failure";
  case hipErrorNotSupported: return "operation not supported";
  default: return hipGetErrorName(error);
  }
}

REGWAVE_EXPORT hipError_t hipDrvGetErrorName(hipError_t error, const char **name) {
  return query(name, 0, [&](Runtime &) { return hipGetErrorName(error); });
}

REGWAVE_EXPORT hipError_t hipDrvGetErrorString(hipError_t error, const char **text) {
  return query(text, 0, [&](Runtime &) { return hipGetErrorString(error); });
}
