#include "host/runtime/checks/signals.h"

#include "host/runtime/checks/host_bounds.h"
#include "host/runtime/checks/step.h"
#include "host/runtime/checks/system_calls.h"
#include "host/runtime/lock.h"
#include "host/runtime/runtime.h"

#include <atomic>
#include <csignal>
#include <utility>

namespace regwave::hip {
namespace {

using Action = struct sigaction;

/// What the program has asked for, by signal.
constinit std::array<Action, SIGSEGV + 1> programActions{};
constinit std::atomic<uint64_t> lowestRegistered = UINT64_MAX, endOfRegistered = 0;

bool isShared(int number) { return number == SIGSEGV || number == SIGTRAP || number == SIGABRT; }

constinit thread_local Step step;

/// Another thread may have lifted the guard while this one waited for the lock. If not, the fault will come again.
bool isWorthRetrying(uint64_t address, const PageGuards &guards) {
  static constinit thread_local std::pair<uint64_t, uint64_t> last;
  return std::exchange(last, {address, guards.version()}) != std::pair(address, guards.version());
}

/// False if the fault is the program's own.
bool handleFault(uint64_t address, const Interrupted &thread) {
  if (!mayBeWatched(address, 1)) return false;
  // The runtime may be half-way through anything, if this is one of the program's signal handlers.
  if (RuntimeLock::isHeld() && !step.hasLock() && step.beginUnjudged(thread, address)) return true;
  const bool takesLock = !RuntimeLock::isHeld();
  if (takesLock) RuntimeLock::lock();
  HostAccesses &host = runtime().sync.hostAccesses();
  bool isHandled = true, steps = false;
  orEndProgram([&] {
    if (host.pageGuards().stop(address, thread.isWrite()))
      steps = host.beginStep({{address, address + 1}, thread.isWrite(), thread.isAtomic()});
    else
      isHandled =
          reportStrayAccess(runtime(), address, thread.isWrite()) || isWorthRetrying(address, host.pageGuards());
  });
  if (steps)
    step.begin(thread, takesLock);
  else if (takesLock)
    RuntimeLock::unlock();
  return isHandled;
}

void passOn(int number, siginfo_t *info, void *context) {
  const Action action = programActions[number];
  const bool isSent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && isSent) return;
  // A crash or a failed assertion may be the doing of a value that the host read too early.
  if ((number == SIGABRT || action.sa_handler == SIG_DFL) && runtime().reports.hasSuspicions()) {
    const Entry entry;
    orEndProgram([] { runtime().reports.confirmAll(); });
  }
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    signal(number, SIG_DFL);
    // A fault comes again by itself, and so shows a debugger where it is.
    if (isSent || number != SIGSEGV) raise(number);
    return;
  }
  if (action.sa_flags & SA_RESETHAND) programActions[number] = {};
  sigset_t blocked;
  sigorset(&blocked, &static_cast<ucontext_t *>(context)->uc_sigmask, &action.sa_mask);
  blocked = withoutStepSignals(blocked);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(number, info, context);
  else
    action.sa_handler(number);
}

void onSignal(int number, siginfo_t *info, void *context) {
  const int failure = errno;
  const Interrupted thread{*static_cast<ucontext_t *>(context)};
  const bool isHandled = number == SIGSEGV && info->si_code > 0 && handleFault(addressOf(info->si_addr), thread);
  const bool endsStep = !isHandled && step.isOn();
  if (endsStep) step.end(thread);
  errno = failure;
  if (!isHandled && (!endsStep || number != SIGTRAP)) passOn(number, info, context);
}

/// On the stack that the program's handler expects.
void install(int number) {
  const Action &wanted = programActions[number];
  Action ours{};
  ours.sa_sigaction = onSignal;
  ours.sa_mask = allButStepSignals();
  ours.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | (wanted.sa_flags & SA_ONSTACK);
  sigaction(number, &ours, nullptr);
}

int programSigaction(int number, const Action *given, Action *old) {
  Action wanted = given ? *given : Action{};
  if (!isShared(number)) {
    wanted.sa_mask = withoutStepSignals(wanted.sa_mask);
    return sigaction(number, given ? &wanted : nullptr, old);
  }
  if (old) *old = programActions[number];
  if (given) programActions[number] = wanted, install(number);
  return 0;
}

template <auto Real, int Flags> sighandler_t programSignal(int number, sighandler_t handler) {
  if (!isShared(number)) return Real(number, handler);
  Action wanted{}, old{};
  wanted.sa_handler = handler, wanted.sa_flags = Flags;
  programSigaction(number, &wanted, &old);
  return old.sa_handler;
}

template <auto Real> int programMask(int how, const sigset_t *given, sigset_t *old) {
  if (!given || how == SIG_UNBLOCK) return Real(how, given, old);
  const sigset_t allowed = withoutStepSignals(*given);
  return Real(how, &allowed, old);
}

} // namespace

void watchNewLibraries() {
  if (!hasNewLibraries()) return;
  for (const int number : {SIGSEGV, SIGTRAP, SIGABRT}) {
    Action current{};
    sigaction(number, nullptr, &current);
    if (current.sa_sigaction != onSignal) programSigaction(number, &current, nullptr);
  }
  std::vector<Redirect> redirects = systemCallRedirects();
  redirects.insert(redirects.end(), {{"sigaction", programSigaction},
                                     {"signal", programSignal<signal, 0>},
                                     {"__sysv_signal", programSignal<__sysv_signal, static_cast<int>(SA_RESETHAND)>},
                                     {"sigprocmask", programMask<sigprocmask>},
                                     {"pthread_sigmask", programMask<pthread_sigmask>}});
  redirect(redirects);
}

void watchRegistered(uint64_t address, uint64_t bytes) {
  lowestRegistered = std::min(lowestRegistered.load(), address);
  endOfRegistered = std::max(endOfRegistered.load(), address + bytes);
}

bool mayBeWatched(uint64_t address, uint64_t bytes) {
  if (sim::Memory::isInArena(address)) return true;
  if (address >= endOfRegistered || address + bytes <= lowestRegistered) return false;
  const std::optional<sim::Region> region = runtime().memory.regionNear(address);
  return region && region->kind == sim::RegionKind::Registered && address < region->end() &&
         address + bytes > region->address;
}

} // namespace regwave::hip
