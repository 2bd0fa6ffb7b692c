#include "host/runtime/checks/step.h"

#include "host/runtime/lock.h"
#include "host/runtime/runtime.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>

namespace regwave::hip {
namespace {

constexpr greg_t TrapFlag = 0x100, WriteFault = 2;

/// Linux reads the set before it finds that the request means nothing.
bool isReadable(const void *page) {
  return syscall(SYS_rt_sigprocmask, -1, page, nullptr, sizeof(uint64_t)) == 0 || errno != EFAULT;
}

} // namespace

bool Interrupted::isWrite() const { return context.uc_mcontext.gregs[REG_ERR] & WriteFault; }

// It has the prefix `lock`, or is an exchange.
bool Interrupted::isAtomic() const {
  const auto *code = reinterpret_cast<const uint8_t *>(context.uc_mcontext.gregs[REG_RIP]);
  while (*code == 0x66 || (*code & 0xf0) == 0x40) ++code;
  return *code == 0xf0 || *code == 0x86 || *code == 0x87;
}

sigset_t withoutStepSignals(sigset_t set) {
  sigdelset(&set, SIGSEGV);
  sigdelset(&set, SIGTRAP);
  return set;
}

sigset_t allButStepSignals() {
  sigset_t all;
  sigfillset(&all);
  return withoutStepSignals(all);
}

// Linux keeps only the first word of the C library's set here. The signal's details come next.
void Step::trapAfter(const Interrupted &thread) {
  if (std::exchange(isStepping, true)) return;
  const sigset_t all = allButStepSignals();
  blockedBefore = std::exchange(thread.context.uc_sigmask.__val[0], all.__val[0]);
  thread.context.uc_mcontext.gregs[REG_EFL] |= TrapFlag;
}

void Step::begin(const Interrupted &thread, bool hasTakenLock) {
  isJudged = true, tookLock |= hasTakenLock;
  trapAfter(thread);
}

bool Step::beginUnjudged(const Interrupted &thread, uint64_t address) {
  void *page = pointerTo(address / sim::PageBytes * sim::PageBytes);
  const int protection = isReadable(page) ? PROT_READ : PROT_NONE;
  if (unjudgedCount == unjudged.size() || mprotect(page, sim::PageBytes, PROT_READ | PROT_WRITE) != 0) return false;
  unjudged[unjudgedCount++] = {page, protection};
  trapAfter(thread);
  return true;
}

void Step::end(const Interrupted &thread) {
  thread.context.uc_mcontext.gregs[REG_EFL] &= ~TrapFlag;
  thread.context.uc_sigmask.__val[0] = blockedBefore;
  for (const auto &[start, protection] : std::span(unjudged).first(unjudgedCount))
    mprotect(start, sim::PageBytes, protection);
  if (isJudged) runtime().sync.hostAccesses().endStep();
  if (tookLock) RuntimeLock::unlock();
  *this = {};
}

} // namespace regwave::hip
