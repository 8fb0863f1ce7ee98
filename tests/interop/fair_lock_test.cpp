#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/fair_lock.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/multi_lock.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

class JavaQueuedLocks : public InteropTest {
 protected:
  /// Has both sides add to a counter that nothing but their locks protects.
  template <class Lock>
  void expect_exact_count(Lock lock, const java::Object& java_lock, int threads, int rounds) {
    const RMap<std::string, std::int64_t> map(client, "map");
    const java::Pending java = redisson.workloads().start(
        "incrementUnderLock", java_lock, redisson.get("getMap", "map"), "count", threads, rounds);
    ASSERT_TRUE(eventually([&] { return map.get("count").has_value(); }, soon));
    std::vector<std::jthread> running(static_cast<std::size_t>(threads));
    for (auto& thread : running) {
      thread = std::jthread([&] {
        for (int round = 0; round < rounds; ++round) {
          const std::scoped_lock held(lock);
          map.fast_put("count", map.get("count").value() + 1);
        }
      });
    }
    running.clear();
    java.get(10min);
    EXPECT_EQ(map.get("count"), 2 * threads * rounds);
  }

  [[nodiscard]] bool has_waiters(std::int64_t count) const {
    const std::string queue = "redisson_lock_queue:{" + key("lock") + '}';
    return eventually([&] { return client.command("LLEN", queue).integer() == count; }, soon);
  }

  RFairLock ours{client, "lock"};
  java::Object theirs = redisson.get("getFairLock", "lock");
};

TEST_F(JavaQueuedLocks, BothSidesAreServedInOrderOfArrival) {
  struct Waiter {
    java::Object thread;
    std::optional<java::Pending> java{};
    Future<LockGuard> cpp{};
  };
  LockGuard gate = ours.acquire();
  std::vector<Waiter> waiters;
  for (const char side : std::string("JCCJJCJCCC")) {
    Waiter& waiter = waiters.emplace_back(Waiter{theirs.on(std::to_string(waiters.size()))});
    if (side == 'J') {
      waiter.java = waiter.thread.start("lock");
    } else {
      waiter.cpp = ours.async().acquire();
    }
    ASSERT_TRUE(has_waiters(std::ssize(waiters)));
  }

  EXPECT_TRUE(gate.unlock());
  auto behind = std::ssize(waiters);
  for (Waiter& waiter : waiters) {
    ASSERT_TRUE(has_waiters(--behind));
    if (waiter.java) {
      woken(*waiter.java);
      waiter.thread.call("unlock");
    } else {
      EXPECT_TRUE(woken(waiter.cpp).unlock());
    }
  }
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(JavaQueuedLocks, OurWaitersDoNotProlongADeadJavaWaitersPlace) {
  LockGuard guard = ours.acquire(Lease{1min});
  auto first = ours.async().acquire();
  auto second = ours.async().acquire();
  ASSERT_TRUE(has_waiters(2));
  const java::Pending java = theirs.start("lock");
  ASSERT_TRUE(has_waiters(3));
  first.cancel();
  second.cancel();
  ASSERT_TRUE(has_waiters(1));

  const Script minutes_left(R"(
    local deadline = redis.call('zrange', KEYS[1], 0, 0, 'withscores')[2]
    return math.floor((deadline / 1000 - redis.call('time')[1]) / 60 + 0.9))");
  const std::string deadlines = "redisson_lock_timeout:{" + key("lock") + '}';
  EXPECT_EQ(client.eval(minutes_left, {deadlines}).integer(), 1 + 5);
  EXPECT_TRUE(guard.unlock());
  woken(java);
}

TEST_F(JavaQueuedLocks, L8_AJavaWaiterBehindADeadOneOfOursIsCalled) {
  config.lock_watchdog_timeout = 6s;
  LockGuard guard = ours.acquire();
  const Script queue_a_dead_waiter(R"(
    local now = redis.call('time')[1] * 1000
    redis.call('rpush', KEYS[1], 'dead')
    redis.call('zadd', KEYS[2], string.format('%d', now + 330000), 'dead')
    redis.call('hset', KEYS[3], 'dead', string.format('%d.1', now + 3000)))");
  const std::string braced = ":{" + key("lock") + '}';
  client.eval(queue_a_dead_waiter,
              {"redisson_lock_queue" + braced, "redisson_lock_timeout" + braced,
               "redgrid_lock_pulse" + braced});
  const java::Pending java = theirs.start("lock");
  ASSERT_TRUE(has_waiters(2));
  const Client alive = connect();
  auto last = RFairLock(alive, "lock").async().acquire();
  EXPECT_TRUE(guard.unlock());
  java.get(soon);
  EXPECT_FALSE(last.ready());
}

TEST_F(JavaQueuedLocks, AFairLockKeepsACountExact) { expect_exact_count(ours, theirs, 4, 100); }

TEST_F(JavaQueuedLocks, AMultiLockKeepsACountExact) {
  const java::Object a = redisson.get("getLock", "a");
  expect_exact_count(RMultiLock{ours, RLock(client, "a")}, redisson.get("getMultiLock", a, theirs),
                     2, 50);
}

TEST_F(JavaQueuedLocks, ARedLockKeepsACountExact) {
  const auto member = [&](const char* name) { return redisson.get("getLock", name); };
  expect_exact_count(RRedLock{RLock(client, "a"), RLock(connect(), "b"), RLock(connect(), "c")},
                     redisson.get("getRedLock", member("a"), member("b"), member("c")), 1, 50);
}

}  // namespace
}  // namespace redgrid::test
