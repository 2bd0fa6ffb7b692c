#include "simulator/execute/thread_pool.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

namespace regwave::sim {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How long a thread with nothing to do stays awake: while others finish a launch, and between launches.
constexpr auto LongestWait = 20ms, LongestGap = 1ms;

class ThreadPool {
public:
  void run(unsigned helpers, const std::function<void(bool)> &work) {
    Job job{work};
    std::unique_lock lock(mutex);
    for (; idle < offers.size() + helpers; ++idle) std::thread(&ThreadPool::serve, this).detach();
    offers.insert(offers.end(), helpers, &job);
    hasOffers = true, ++openJobs;
    lock.unlock();
    offered.notify_all();

    work(true);
    lock.lock();
    std::erase(offers, &job);
    hasOffers = !offers.empty();
    wait(lock, finished, [&] { return job.helpers == 0; });
    --openJobs;
  }

private:
  struct Job {
    const std::function<void(bool)> &work;
    std::atomic<unsigned> helpers = 0;
  };

  /// `isReady` is also called without the lock.
  void wait(std::unique_lock<std::mutex> &lock, std::condition_variable &signal, auto isReady) {
    lock.unlock();
    for (auto end = Clock::now() + LongestWait; !isReady() && Clock::now() < end; std::this_thread::yield())
      if (!openJobs) end = std::min(end, Clock::now() + LongestGap);
    lock.lock();
    signal.wait(lock, isReady);
  }

  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex);;) {
      wait(lock, offered, [&] { return hasOffers.load(); });
      Job &job = *offers.front();
      offers.pop_front();
      hasOffers = !offers.empty(), --idle, ++job.helpers;
      lock.unlock();
      job.work(false);
      lock.lock();
      ++idle;
      if (--job.helpers == 0) finished.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable offered, finished;
  std::deque<Job *> offers; ///< A job is here once for each helper that it still wants.
  size_t idle = 0;
  std::atomic<bool> hasOffers = false;
  std::atomic<unsigned> openJobs = 0;
};

} // namespace

void workTogether(unsigned helpers, const std::function<void(bool)> &work) {
  if (helpers == 0) return work(true);
  // Never destroyed, because a HIP program may launch from a static destructor.
  static ThreadPool &pool = *new ThreadPool;
  pool.run(helpers, work);
}

} // namespace regwave::sim
