#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include <redgrid/locks/lock.hpp>

#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

class JavaLock : public InteropTest {
 protected:
  template <class Call>
  bool waits(const Call& call) const {
    return gets_subscriber("redisson_lock__channel:{" + key("lock") + '}') && sleeps(call);
  }

  [[nodiscard]] Config with_watchdog(Duration timeout) const {
    Config changed = config;
    changed.lock_watchdog_timeout = timeout;
    return changed;
  }

  RLock ours{client, "lock"};
  java::Object theirs = redisson.get("getLock", "lock").on("holder");
};

TEST_F(JavaLock, CppHoldExcludesJavaUntilItsLastUnlock) {
  ours.lock();
  ours.lock();
  EXPECT_TRUE(theirs.call<bool>("isLocked"));
  EXPECT_GT(theirs.call<std::int64_t>("remainTimeToLive"), 3'000'000);
  EXPECT_THROW(theirs.call("unlock"), java::Exception);
  EXPECT_TRUE(ours.unlock());
  EXPECT_FALSE(theirs.call<bool>("tryLock"));
  EXPECT_TRUE(ours.unlock());
  EXPECT_TRUE(theirs.call<bool>("tryLock"));
}

TEST_F(JavaLock, JavaHoldExcludesCppUntilItsLastUnlock) {
  theirs.call("lock");
  theirs.call("lock");
  EXPECT_TRUE(ours.is_locked());
  EXPECT_GT(ours.remain_time_to_live(), 50min);
  EXPECT_FALSE(ours.unlock());
  theirs.call("unlock");
  EXPECT_FALSE(ours.try_acquire());
  theirs.call("unlock");
  EXPECT_TRUE(ours.try_acquire());
}

TEST_F(JavaLock, CppReleaseWakesJava) {
  LockGuard guard = ours.acquire();
  const java::Pending locked = theirs.start("lock");
  ASSERT_TRUE(waits(locked));
  EXPECT_TRUE(guard.unlock());
  woken(locked);
  EXPECT_EQ(theirs.call<int>("getHoldCount"), 1);
}

TEST_F(JavaLock, JavaReleaseWakesCpp) {
  theirs.call("lock");
  auto guard = ours.async().acquire();
  ASSERT_TRUE(waits(guard));
  theirs.call("unlock");
  EXPECT_TRUE(woken(guard).held());
}

TEST_F(JavaLock, HashTagGivesBothTheSameChannel) {
  const java::Object tagged = redisson.get("getLock", "{orders}lock");
  tagged.call("lock");
  auto guard = RLock(client, "{orders}lock").async().acquire();
  ASSERT_TRUE(gets_subscriber("redisson_lock__channel:" + key("{orders}lock")) && sleeps(guard));
  tagged.call("unlock");
  EXPECT_TRUE(woken(guard).held());
}

TEST_F(JavaLock, CppForceUnlockEndsAJavaHoldAndWakesJava) {
  theirs.call("lock");
  const java::Pending locked = theirs.on("rival").start("lock");
  ASSERT_TRUE(waits(locked));
  EXPECT_TRUE(ours.force_unlock());
  woken(locked);
  EXPECT_THROW(theirs.call("unlock"), java::Exception);
}

TEST_F(JavaLock, JavaForceUnlockWakesCpp) {
  LockGuard first = RLock(connect(), "lock").acquire();
  auto waiting = ours.async().acquire();
  ASSERT_TRUE(waits(waiting));
  EXPECT_TRUE(theirs.call<bool>("forceUnlock"));
  LockGuard second = woken(waiting);
  EXPECT_FALSE(first.unlock());
  EXPECT_TRUE(second.unlock());
}

TEST_F(JavaLock, CppHolderLearnsOfAJavaForceUnlockAndLeavesTheNextHoldAlone) {
  LockGuard guard = RLock(Client(with_watchdog(1500ms)), "lock").acquire();
  EXPECT_TRUE(theirs.call<bool>("forceUnlock"));
  theirs.call("lock");
  EXPECT_TRUE(eventually([&] { return guard.stop_token().stop_requested(); }));
  EXPECT_TRUE(log.gets("taken over"));
  EXPECT_FALSE(guard.unlock());
  EXPECT_TRUE(theirs.call<bool>("isHeldByCurrentThread"));
}

TEST_F(JavaLock, ReleaseAfterAForceUnlockHandsNothingOver) {
  LockGuard first = ours.acquire();
  auto second = ours.async().acquire();
  theirs.call("forceUnlock");
  theirs.call("lock");
  EXPECT_FALSE(first.unlock());
  ASSERT_TRUE(waits(second));
  theirs.call("unlock");
  EXPECT_TRUE(woken(second).held());
}

TEST_F(JavaLock, EachWatchdogKeepsTheOtherSideOut) {
  const Config brief = with_watchdog(1500ms);
  const java::Client brief_java(brief);
  brief_java.get("getLock", "java's").call("lock");
  const LockGuard guard = RLock(Client(brief), "lock").acquire();

  const java::Pending taken = theirs.start("tryLock", 2500, java::millis);
  const RLock javas(client, "java's");
  EXPECT_FALSE(javas.try_acquire(2500ms));
  EXPECT_EQ(woken(taken), false);
  EXPECT_TRUE(guard.held());
  EXPECT_LE(ours.remain_time_to_live(), 1500ms);
  EXPECT_LE(javas.remain_time_to_live(), 1500ms);
}

TEST_F(JavaLock, EachSideOutwaitsTheOthersFixedLease) {
  const LockGuard expiring = ours.acquire(Lease{500ms});
  woken(theirs.start("lock", 300, java::millis));
  EXPECT_FALSE(expiring.held());
  auto guard = ours.async().acquire();
  EXPECT_TRUE(woken(guard).held());
  EXPECT_FALSE(theirs.call<bool>("isHeldByCurrentThread"));
}

TEST_F(JavaLock, JavaGetsTurnsWhileCppThreadsHandOver) {
  std::atomic<int> cpp_turns = 0;
  std::vector<std::jthread> threads(4);
  for (auto& thread : threads) {
    thread = std::jthread([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const std::scoped_lock held(ours);
        ++cpp_turns;
      }
    });
  }
  for (int turn = 0, seen = 0; turn < 10; ++turn) {
    ASSERT_TRUE(eventually([&] { return cpp_turns > seen + 20; }, soon));
    ASSERT_TRUE(theirs.call<bool>("tryLock", soon / 1ms, java::millis));
    seen = cpp_turns;
    EXPECT_TRUE(theirs.call<bool>("isHeldByCurrentThread"));
    EXPECT_EQ(cpp_turns, seen);
    theirs.call("unlock");
  }
}

}  // namespace
}  // namespace redgrid::test
