#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace redgrid::test {

/// Has a thread for each of `locks` take it `rounds` times, and expects no two inside together.
template <class Lock>
void expect_exclusion(std::vector<Lock> locks, int rounds) {
  std::atomic<int> inside = 0;
  std::vector<std::jthread> threads;
  threads.reserve(locks.size());
  for (Lock& lock : locks) {
    threads.emplace_back([&inside, &lock, rounds] {
      for (int round = 0; round < rounds; ++round) {
        lock.lock();
        EXPECT_EQ(++inside, 1);
        std::this_thread::yield();
        --inside;
        EXPECT_TRUE(lock.unlock());
      }
    });
  }
}

}  // namespace redgrid::test
