// Taking, passing and freeing a lock when requests or replies go astray.

#include <atomic>
#include <stop_token>
#include <thread>

#include <redgrid/locks/lock.hpp>

#include "faults/fault_test.hpp"
#include "support/job.hpp"

namespace redgrid::test {
namespace {

constexpr auto acquire = [](const auto& lock) { return lock.acquire(); };

template <class Base>
class WithLock : public Base {
 protected:
  /// The hold count of each owner.
  Strings holds() { return this->server.command({"HVALS", "lock"}).texts(); }

  Client client = this->connect();
  RLock lock{client, "lock"};
};

class LockStep : public WithLock<LonePathTest> {
 protected:
  static bool unlock(LockGuard& guard) {
    return GetParam() == Path::direct ? guard.unlock() : guard.unlock_async().get();
  }

  /// Releases to a local waiter until `fault` strikes: a release passes the lock on only if it
  /// comes soon after the grant. Returns the last waiter's guard.
  LockGuard pass_until(const testing::Fault& fault) {
    LockGuard next;
    EXPECT_TRUE(eventually([&] {
      next = {};
      LockGuard first = lock.acquire();
      auto waiter = lock.async().acquire();
      EXPECT_TRUE(unlock(first));
      next = waiter.get();
      return fault.triggered();
    }));
    return next;
  }
};
using LockSteps = WithLock<FaultTest>;
REDGRID_ON_EACH_PATH(LockStep);

TEST_P(LockStep, L1_AcquireWhoseReplyIsLostHoldsOnce) {
  const auto dropped = proxy.drop_reply(word("take"));
  LockGuard guard = run(lock, acquire);
  EXPECT_TRUE(dropped.triggered());
  EXPECT_EQ(holds(), Strings{"1"});
  EXPECT_TRUE(unlock(guard));
  EXPECT_FALSE(exists("lock"));
}

TEST_P(LockStep, L1_ReleaseWhoseReplyIsLostSucceeds) {
  LockGuard guard = run(lock, acquire);
  const auto dropped = proxy.drop_reply(word("free"));
  EXPECT_TRUE(unlock(guard));
  EXPECT_TRUE(dropped.triggered());
  EXPECT_FALSE(exists("lock"));
}

TEST_F(LockSteps, L1_ThreadsHoldCountMovesByOne) {
  proxy.drop_reply(word("take"));
  lock.lock();
  lock.lock();
  EXPECT_EQ(lock.get_hold_count(), 2U);
  EXPECT_TRUE(lock.unlock());
  EXPECT_EQ(holds(), Strings{"1"});
  const auto dropped = proxy.drop_reply(client.id());
  EXPECT_TRUE(lock.unlock());
  EXPECT_TRUE(dropped.triggered());
  EXPECT_FALSE(exists("lock"));
}

TEST_P(LockStep, L1_LateAcquireDoesNotAddToItsHold) {
  const auto late = proxy.hold_request(word("take"));
  const LockGuard guard = run(lock, acquire);
  ASSERT_TRUE(late.deliver());
  EXPECT_EQ(holds(), Strings{"1"});
}

TEST_P(LockStep, L1_LateAcquireAfterTheReleaseMeetsAnExpiringTombstone) {
  const auto late = proxy.hold_request(word("take"));
  LockGuard guard = run(lock, acquire);
  EXPECT_TRUE(unlock(guard));
  ASSERT_TRUE(late.deliver());
  EXPECT_FALSE(exists("lock"));
  const Strings left = keys("*");
  ASSERT_EQ(left.size(), 1U);
  EXPECT_GT(time_to_live(left[0]), 0);
}

TEST_P(LockStep, L1_LateCopyOfARefusedTryTakesNothing) {
  LockGuard theirs = RLock(bystander(), "lock").acquire();
  const auto late = proxy.hold_request(word("take"));
  EXPECT_FALSE(run(lock, [](const auto& view) { return view.try_acquire(); }));
  theirs.unlock();
  ASSERT_TRUE(late.deliver());
  EXPECT_TRUE(vanishes("lock"));
}

TEST_P(LockStep, L1_LateReleaseDoesNotFreeTheNextHold) {
  LockGuard first = run(lock, acquire);
  const auto late = proxy.hold_request(word("free"));
  EXPECT_TRUE(unlock(first));
  LockGuard second = lock.acquire();
  ASSERT_TRUE(late.deliver());
  EXPECT_TRUE(second.unlock());
}

TEST_P(LockStep, L1_HandOverWhoseReplyIsLostHappensOnce) {
  LockGuard next = pass_until(proxy.drop_reply(word("pass")));
  EXPECT_EQ(holds(), Strings{"1"});
  EXPECT_TRUE(next.unlock());
  EXPECT_FALSE(exists("lock"));
}

TEST_P(LockStep, L1_LateHandOverDoesNotBringTheLockBack) {
  const auto late = proxy.hold_request(word("pass"));
  EXPECT_TRUE(pass_until(late).unlock());
  ASSERT_TRUE(late.deliver());
  EXPECT_FALSE(exists("lock"));
}

TEST_F(LockSteps, L1_ContendersExcludeEachOtherWhileConnectionsKeepClosing) {
  config.retry_attempts = 1000;
  std::atomic<int> inside = 0;
  std::atomic<int> rounds = 0;
  std::stop_source enough;
  const auto contend = [&](const RLock& own) {
    for (int i = 0; !enough.stop_requested(); ++i, ++rounds) {
      LockGuard guard = i % 2 == 0 ? own.acquire() : own.async().acquire().get();
      EXPECT_EQ(++inside, 1);
      std::this_thread::yield();
      --inside;
      EXPECT_TRUE(i % 3 == 0 || guard.unlock());
    }
  };
  std::vector<std::future<void>> contenders;
  for (const RLock& own : {RLock(connect(), "lock"), RLock(connect(), "lock")}) {
    for (int i = 0; i < 3; ++i) contenders.push_back(in_background([=] { contend(own); }));
  }
  for (int i = 0; i < 20 && !HasFailure(); ++i) {
    EXPECT_TRUE(eventually([&, goal = rounds + 10] { return rounds >= goal; }));
    proxy.close_connections();
  }
  enough.request_stop();
  for (auto& contender : contenders) EXPECT_TRUE(ends(contender) && !errc_in(contender));
  EXPECT_TRUE(vanishes("lock"));
}

TEST_P(LockStep, L2_GrantForAStoppedAcquireIsUndone) {
  const auto grant = proxy.hold_reply(word("take"));
  std::stop_source stop;
  auto guard = in_background(
      [&] { return run(lock, [&](const auto& view) { return view.acquire(stop.get_token()); }); });
  ASSERT_TRUE(grant.wait());
  stop.request_stop();
  EXPECT_EQ(errc_in(guard), Errc::cancelled);
  EXPECT_TRUE(vanishes("lock"));
  grant.release();
  EXPECT_TRUE(lock.try_acquire());
}

TEST_P(LockStep, L2_GrantForATimedOutAcquireIsUndone) {
  const RLock hasty = lock.with_timeout(brief);
  const auto grant = proxy.hold_reply(word("take"));
  EXPECT_EQ(errc_of([&] { return run(hasty, acquire); }), Errc::outcome_unknown);
  ASSERT_TRUE(grant.wait());
  EXPECT_TRUE(vanishes("lock"));
  grant.release();
  EXPECT_TRUE(lock.try_acquire());
}

TEST_P(LockStep, L2_AcquireThatLandsAfterItsUndoIsRefused) {
  config.retry_attempts = 0;
  const RLock once(connect(), "lock");
  const auto late = proxy.hold_request(word("take"));
  EXPECT_EQ(errc_of([&] { return run(once, acquire); }), Errc::outcome_unknown);
  EXPECT_FALSE(once.async().is_locked().get());  // behind the undo
  ASSERT_TRUE(late.deliver());
  EXPECT_FALSE(exists("lock"));
}

TEST_F(LockSteps, L2_GrantForADroppedFutureIsReleased) {
  const auto grant = proxy.hold_reply(word("take"));
  static_cast<void>(lock.async().acquire());
  ASSERT_TRUE(grant.wait());
  grant.release();
  EXPECT_TRUE(vanishes("lock"));
}

TEST_F(LockSteps, L2_HandOverToACancelledWaiterGoesOnToTheNext) {
  const auto passed = proxy.hold_reply(word("pass"));
  ASSERT_TRUE(eventually([&] {
    LockGuard first = lock.acquire();
    auto second = lock.async().acquire();
    auto third = lock.async().acquire();
    const auto released = first.unlock_async();
    EXPECT_TRUE(eventually([&] { return passed.triggered() || released.ready(); }));
    if (!passed.triggered()) {
      // Too late for a hand-over. No waiter may stay behind to cause one.
      third.cancel();
      third.wait();
      second.get().unlock();
      return false;
    }

    second.cancel();
    second.wait();
    second = {};
    passed.release();
    EXPECT_TRUE(ends(third) && third.get().unlock());
    return true;
  }));
  EXPECT_TRUE(vanishes("lock"));
}

Job<LockGuard> locking(RLock lock) {
  auto acquired = lock.async().acquire();
  LockGuard guard = co_await acquired;
  co_return std::move(guard);
}

TEST_F(LockSteps, L7_CoroutinesOfOneThreadExcludeEachOtherAndUnlockAnywhere) {
  const auto spawn = [&] { return locking(lock).start(); };
  LockGuard first = spawn().get();
  auto second = spawn();
  EXPECT_FALSE(lock.try_lock_for(50ms));
  EXPECT_EQ(second.wait_for(0s), std::future_status::timeout);

  EXPECT_TRUE(in_background([&] { return first.unlock(); }).get());
  ASSERT_TRUE(ends(second));
  EXPECT_TRUE(second.get().unlock());
  EXPECT_FALSE(exists("lock"));
}

}  // namespace
}  // namespace redgrid::test
