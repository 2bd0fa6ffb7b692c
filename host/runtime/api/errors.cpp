// The thread's last error, and whether the program has looked at it.
#include "host/runtime/api/errors.h"

#include "host/launch/records.h"
#include "host/runtime/lock.h"
#include "host/runtime/runtime.h"

#include <utility>

using namespace regwave;
using namespace regwave::hip;

namespace {

struct Unnoticed {
  hipError_t code = hipSuccess;
  std::string message;
};
[[clang::no_destroy]] thread_local Unnoticed unnoticed;

hipError_t notice(hipError_t code) {
  // If the codes differ, a later call has replaced the error, and the program can no longer see it.
  if (std::exchange(unnoticed.code, hipSuccess) != code || code == hipSuccess) return code;
  const Entry entry;
  orEndProgram([] { recordNoticed(runtime().settings.recordFile, unnoticed.message); });
  return code;
}

} // namespace

// The failure is recorded now and withdrawn later, because a program may end without its exit handlers.
void hip::failUnlessNoticed(Runtime &runtime, hipError_t code, const Error &reason) {
  if (unnoticed.code == code && unnoticed.message == reason.what()) return;
  unnoticed = {code, reason.what()};
  recordFailure(runtime.settings.recordFile, {reason.status, reason.what()});
}

hipError_t hipPeekAtLastError() { return notice(lastError()); }
hipError_t hipGetLastError() { return notice(std::exchange(lastError(), hipSuccess)); }

// This keeps the older meaning in HIP 7 too: the result of the very last call.
REGWAVE_EXPORT hipError_t hipExtGetLastError() {
  return hipMajor() >= 7 && hasLastCallSucceeded() ? hipSuccess : hipGetLastError();
}
