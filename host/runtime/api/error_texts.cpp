// The name and the description of each error. Programs compare both, so they are ROCm's to the letter.
#include "host/runtime/runtime.h"

using namespace regwave::hip;

namespace {

struct ErrorText {
  int code;
  const char *name, *words;
};

#define REGWAVE_ERROR(code, words) {code, #code, words}
constexpr ErrorText Texts[] = {
    REGWAVE_ERROR(hipSuccess, "no error"),
    REGWAVE_ERROR(hipErrorInvalidValue, "invalid argument"),
    REGWAVE_ERROR(hipErrorOutOfMemory, "out of memory"),
    REGWAVE_ERROR(hipErrorNotInitialized, "initialization error"),
    REGWAVE_ERROR(hipErrorDeinitialized, "driver shutting down"),
    REGWAVE_ERROR(hipErrorProfilerDisabled, "profiler disabled while using external profiling tool"),
    REGWAVE_ERROR(hipErrorProfilerNotInitialized, "profiler is not initialized"),
    REGWAVE_ERROR(hipErrorProfilerAlreadyStarted, "profiler already started"),
    REGWAVE_ERROR(hipErrorProfilerAlreadyStopped, "profiler already stopped"),
    REGWAVE_ERROR(hipErrorInvalidConfiguration, "invalid configuration argument"),
    REGWAVE_ERROR(hipErrorInvalidPitchValue, "invalid pitch argument"),
    REGWAVE_ERROR(hipErrorInvalidSymbol, "invalid device symbol"),
    REGWAVE_ERROR(hipErrorInvalidDevicePointer, "invalid device pointer"),
    REGWAVE_ERROR(hipErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    REGWAVE_ERROR(hipErrorInsufficientDriver, "driver version is insufficient for runtime version"),
    REGWAVE_ERROR(hipErrorMissingConfiguration, "__global__ function call is not configured"),
    REGWAVE_ERROR(hipErrorPriorLaunchFailure, "unspecified launch failure in prior launch"),
    REGWAVE_ERROR(hipErrorInvalidDeviceFunction, "invalid device function"),
    REGWAVE_ERROR(hipErrorNoDevice, "no ROCm-capable device is detected"),
    REGWAVE_ERROR(hipErrorInvalidDevice, "invalid device ordinal"),
    REGWAVE_ERROR(hipErrorInvalidImage, "device kernel image is invalid"),
    REGWAVE_ERROR(hipErrorInvalidContext, "invalid device context"),
    REGWAVE_ERROR(hipErrorContextAlreadyCurrent, "context is already current context"),
    REGWAVE_ERROR(hipErrorMapFailed, "mapping of buffer object failed"),
    REGWAVE_ERROR(hipErrorUnmapFailed, "unmapping of buffer object failed"),
    REGWAVE_ERROR(hipErrorArrayIsMapped, "array is mapped"),
    REGWAVE_ERROR(hipErrorAlreadyMapped, "resource already mapped"),
    REGWAVE_ERROR(hipErrorNoBinaryForGpu, "no kernel image is available for execution on the device"),
    REGWAVE_ERROR(hipErrorAlreadyAcquired, "resource already acquired"),
    REGWAVE_ERROR(hipErrorNotMapped, "resource not mapped"),
    REGWAVE_ERROR(hipErrorNotMappedAsArray, "resource not mapped as array"),
    REGWAVE_ERROR(hipErrorNotMappedAsPointer, "resource not mapped as pointer"),
    REGWAVE_ERROR(hipErrorECCNotCorrectable, "uncorrectable ECC error encountered"),
    REGWAVE_ERROR(hipErrorUnsupportedLimit, "limit is not supported on this architecture"),
    REGWAVE_ERROR(hipErrorContextAlreadyInUse, "exclusive-thread device already in use by a different thread"),
    REGWAVE_ERROR(hipErrorPeerAccessUnsupported, "peer access is not supported between these two devices"),
    REGWAVE_ERROR(hipErrorInvalidKernelFile, "invalid kernel file"),
    REGWAVE_ERROR(hipErrorInvalidGraphicsContext, "invalid OpenGL or DirectX context"),
    REGWAVE_ERROR(hipErrorInvalidSource, "device kernel image is invalid"),
    REGWAVE_ERROR(hipErrorFileNotFound, "file not found"),
    REGWAVE_ERROR(hipErrorSharedObjectSymbolNotFound, "shared object symbol not found"),
    REGWAVE_ERROR(hipErrorSharedObjectInitFailed, "shared object initialization failed"),
    REGWAVE_ERROR(hipErrorOperatingSystem, "OS call failed or operation not supported on this OS"),
    REGWAVE_ERROR(hipErrorInvalidHandle, "invalid resource handle"),
    REGWAVE_ERROR(hipErrorIllegalState, "the operation cannot be performed in the present state"),
    REGWAVE_ERROR(hipErrorNotFound, "named symbol not found"),
    REGWAVE_ERROR(hipErrorNotReady, "device not ready"),
    REGWAVE_ERROR(hipErrorIllegalAddress, "an illegal memory access was encountered"),
    REGWAVE_ERROR(hipErrorLaunchOutOfResources, "too many resources requested for launch"),
    REGWAVE_ERROR(hipErrorLaunchTimeOut, "the launch timed out and was terminated"),
    REGWAVE_ERROR(hipErrorPeerAccessAlreadyEnabled, "peer access is already enabled"),
    REGWAVE_ERROR(hipErrorPeerAccessNotEnabled, "peer access has not been enabled"),
    REGWAVE_ERROR(hipErrorSetOnActiveProcess, "cannot set while device is active in this process"),
    REGWAVE_ERROR(hipErrorContextIsDestroyed, "context is destroyed"),
    REGWAVE_ERROR(hipErrorAssert, "device-side assert triggered"),
    REGWAVE_ERROR(hipErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"),
    REGWAVE_ERROR(hipErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"),
    REGWAVE_ERROR(hipErrorLaunchFailure, "unspecified launch failure"),
    REGWAVE_ERROR(hipErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    REGWAVE_ERROR(hipErrorNotSupported, "operation not supported"),
    REGWAVE_ERROR(hipErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    REGWAVE_ERROR(hipErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"),
    REGWAVE_ERROR(hipErrorStreamCaptureMerge, "operation would result in a merge of separate capture sequences"),
    REGWAVE_ERROR(hipErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began"),
    REGWAVE_ERROR(hipErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    REGWAVE_ERROR(hipErrorStreamCaptureIsolation, "dependency created on uncaptured work in another stream"),
    REGWAVE_ERROR(hipErrorStreamCaptureImplicit,
                  "operation would make the legacy stream depend on a capturing blocking stream"),
    REGWAVE_ERROR(hipErrorCapturedEvent, "operation not permitted on an event last recorded in a capturing stream"),
    REGWAVE_ERROR(hipErrorStreamCaptureWrongThread,
                  "attempt to terminate a thread-local capture sequence from another thread"),
    REGWAVE_ERROR(hipErrorGraphExecUpdateFailure, "the graph update was not performed because it included changes "
                                                  "which violated constraints specific to instantiated graph update"),
    REGWAVE_ERROR(hipErrorRuntimeMemory, "runtime memory call returned error"),
    REGWAVE_ERROR(hipErrorRuntimeOther, "runtime call other than memory returned error"),
    REGWAVE_ERROR(hipErrorUnknown, "unknown error"),
};
#undef REGWAVE_ERROR

/// That of hipErrorUnknown for a number that is no error's.
const ErrorText &textOf(int code) {
  for (const ErrorText &text : Texts)
    if (text.code == code) return text;
  return textOf(hipErrorUnknown);
}

/// Unlike most calls, these leave the last error alone.
hipError_t store(const char **result, int code, const char *ErrorText::*part) {
  if (!result) return hipErrorInvalidValue;
  const ErrorText &text = textOf(code);
  *result = text.*part;
  return text.code == code ? hipSuccess : hipErrorInvalidValue;
}

} // namespace

const char *hipGetErrorName(hipError_t error) { return textOf(error).name; }

// HIP 5.2 describes an error by its name.
const char *hipGetErrorString(hipError_t error) { return hipMajor() < 6 ? textOf(error).name : textOf(error).words; }

REGWAVE_EXPORT hipError_t hipDrvGetErrorName(hipError_t error, const char **name) {
  return store(name, error, &ErrorText::name);
}

REGWAVE_EXPORT hipError_t hipDrvGetErrorString(hipError_t error, const char **words) {
  return store(words, error, &ErrorText::words);
}
