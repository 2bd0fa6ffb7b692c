#include "simulator/execute/thread_pool.h"

#include <gtest/gtest.h>
#include <latch>
#include <thread>

namespace regwave::sim {
namespace {

/// Each call waits for all the others, so this returns only if every helper has a thread of its own.
void expectAllToMeet(unsigned helpers) {
  std::latch arrivals(helpers + 1);
  std::atomic<unsigned> callers = 0, ended = 0;
  workTogether(helpers, [&](bool isCaller) {
    callers += isCaller;
    arrivals.arrive_and_wait();
    if (!isCaller) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ++ended;
  });
  EXPECT_EQ(callers, 1u);
  EXPECT_EQ(ended, helpers + 1);
}

TEST(ThreadPool, WakesAndGrowsForEachLaunch) {
  for (const unsigned helpers : {0, 1, 5, 2}) {
    expectAllToMeet(helpers);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

TEST(ThreadPool, ServesLaunchesFromSeveralThreadsAtOnce) {
  std::array<std::jthread, 3> streams;
  for (std::jthread &stream : streams)
    stream = std::jthread([] {
      for (unsigned launch = 0; launch < 30; ++launch) expectAllToMeet(1 + launch % 3);
    });
}

} // namespace
} // namespace regwave::sim
