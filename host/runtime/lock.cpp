#include "host/runtime/lock.h"

#include <mutex>

namespace regwave::hip {
namespace {

// Programs call HIP from static destructors.
[[clang::no_destroy]] constinit std::mutex mutex;
constinit thread_local bool isHeldByThisThread = false;

} // namespace

void RuntimeLock::lock() {
  mutex.lock();
  isHeldByThisThread = true;
}

void RuntimeLock::unlock() {
  isHeldByThisThread = false;
  mutex.unlock();
}

bool RuntimeLock::isHeld() { return isHeldByThisThread; }

} // namespace regwave::hip
