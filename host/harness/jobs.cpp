#include "host/harness/jobs.h"

#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/raw_ostream.h"

#include <atomic>
#include <chrono>

namespace regwave {
namespace {

/// A terminal gets one line that is rewritten. A log gets a new line now and then.
class Progress {
public:
  Progress(std::string_view activity, size_t total) : activity(activity), total(total) { show(); }
  ~Progress() {
    if (isTerminal) llvm::errs() << ClearLine;
  }

  void advance() {
    std::lock_guard lock(mutex);
    ++done;
    show();
  }

private:
  using Clock = std::chrono::steady_clock;
  static constexpr const char *ClearLine = "\r\033[K";
  static constexpr std::chrono::seconds LogInterval{10};

  void show() {
    if (!isTerminal && Clock::now() - lastShown < LogInterval) return;
    lastShown = Clock::now();
    llvm::errs() << (isTerminal ? ClearLine : "") << activity << ": " << done << " of " << total
                 << (isTerminal ? "" : "\n");
  }

  const bool isTerminal = llvm::errs().is_displayed();
  std::string_view activity;
  size_t total, done = 0;
  Clock::time_point lastShown = Clock::now();
  std::mutex mutex;
};

} // namespace

void runJobs(std::string_view activity, size_t count, unsigned threads, const std::function<void(size_t)> &job) {
  Progress progress(activity, count);
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(threads));
  for (size_t index = 0; index < count; ++index)
    pool.async([&, index] {
      try {
        if (failed) return;
        job(index);
        progress.advance();
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    });
  pool.wait();
  if (failure) std::rethrow_exception(failure);
}

} // namespace regwave
