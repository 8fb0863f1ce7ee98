#include <atomic>
#include <chrono>
#include <string>
#include <vector>

#include <redgrid/locks/permit_expirable_semaphore.hpp>

#include "shares/share_test.hpp"

namespace redgrid::test {
namespace {

class Semaphore : public ShareTest {
 protected:
  RSemaphore ours{patient(), "slots"};
  RSemaphore theirs{patient(), "slots"};
};

TEST_F(Semaphore, TakesAllOrNothing) {
  EXPECT_FALSE(ours.try_acquire());
  EXPECT_TRUE(ours.try_acquire(0));
  EXPECT_FALSE(ours.exists());
  EXPECT_TRUE(ours.try_set_permits(3));
  ours.acquire(2);
  EXPECT_FALSE(theirs.try_acquire(2, 10ms));
  EXPECT_EQ(ours.available_permits(), 1);
  theirs.release(4);
  EXPECT_EQ(ours.available_permits(), 5);
}

TEST_F(Semaphore, S3_ZeroIsNotUnset) {
  ours.try_set_permits(1);
  ours.acquire();
  EXPECT_FALSE(theirs.try_set_permits(1));
  EXPECT_EQ(theirs.available_permits(), 0);
}

TEST_F(Semaphore, AddingAndDrainingKeepTheExpiry) {
  EXPECT_EQ(ours.drain_permits(), 0);
  EXPECT_TRUE(ours.try_set_permits(2, Ttl{1h}));
  ours.add_permits(-3);
  EXPECT_EQ(ours.available_permits(), -1);
  EXPECT_FALSE(ours.try_acquire());
  ours.add_permits(100'000'001);
  EXPECT_EQ(ours.drain_permits(), 100'000'000);
  EXPECT_EQ(ours.available_permits(), 0);
  EXPECT_GT(ours.remain_time_to_live(), 50min);
}

TEST_F(Semaphore, MisuseChangesNothing) {
  ours.try_set_permits(2);
  EXPECT_FAILS(Errc::invalid_argument, ours.acquire(-1));
  EXPECT_FAILS(Errc::invalid_argument, ours.release(-1));
  EXPECT_FAILS(Errc::invalid_argument, ours.try_set_permits(1, Ttl{0s}));
  EXPECT_FAILS(Errc::invalid_argument, ours.release(2'147'483'647));
  EXPECT_EQ(ours.available_permits(), 2);
  client.command("SET", key("slots"), "text");
  EXPECT_FAILS(Errc::wrong_type, ours.acquire());
}

TEST_F(Semaphore, OneReleaseWakesAllThatFitAndALargeRequestStrandsNoSmallOne) {
  auto large = ours.async().acquire(5);
  ASSERT_TRUE(waits(large));
  auto first = ours.async().acquire();
  auto second = ours.async().acquire(2);
  ASSERT_TRUE(waits(second));
  theirs.release(3);
  woken(first);
  woken(second);
  theirs.add_permits(5);
  woken(large);
  EXPECT_EQ(ours.available_permits(), 0);
}

TEST_F(Semaphore, TheNextWaiterTakesOverFromOneThatIsCancelled) {
  auto first = ours.async().acquire();
  ASSERT_TRUE(waits(first));
  auto second = ours.async().acquire();
  first.cancel();
  EXPECT_FAILS(Errc::cancelled, first.get());
  theirs.try_set_permits(1);
  woken(second);
}

TEST_F(Semaphore, PermitsThatNobodyClaimsGoBack) {
  ours.try_set_permits(2);
  {
    const auto taking = ours.async().acquire(2);
    ASSERT_TRUE(eventually([&] { return taking.ready(); }));
    EXPECT_EQ(ours.available_permits(), 0);
  }
  EXPECT_TRUE(theirs.try_acquire(2, 20s));
}

TEST_F(Semaphore, WorksInABatch) {
  const auto slots = RSemaphore(client, "slots");
  Batch batch(client);
  slots.in(batch).try_set_permits(1);
  slots.in(batch).release(2);
  auto count = slots.in(batch).available_permits();
  batch.execute();
  EXPECT_EQ(count.get(), 3);
}

TEST_F(Semaphore, ThreadsOfTwoClientsNeverHoldTooMany) {
  ours.try_set_permits(4);
  std::atomic<int> held = 0;
  on_threads(16, [&](int thread) {
    const RSemaphore& slots = thread % 2 == 0 ? ours : theirs;
    const int permits = 1 + thread % 3;
    for (int round = 0; round < 40; ++round) {
      slots.acquire(permits);
      EXPECT_LE(held += permits, 4);
      EXPECT_LE(slots.available_permits(), 4 - permits);
      held -= permits;
      slots.release(permits);
    }
  });
  EXPECT_EQ(ours.available_permits(), 4);
}

TEST_F(Semaphore, AClientThatKeepsHandingOverStarvesNoOther) {
  ours.try_set_permits(1);
  std::atomic<int> rounds = 0;
  std::atomic<bool> served = false;
  on_threads(17, [&](int thread) {
    for (; thread > 0 && !served; ++rounds) {
      ours.acquire();
      ours.release();
    }
    for (int turn = 0; thread == 0 && turn < 5 && !HasFailure(); ++turn) {
      const RSemaphore newcomer(patient(), "slots");
      EXPECT_TRUE(eventually([&, before = rounds.load()] { return rounds > before + 50; }, 20s));
      const bool taken = newcomer.try_acquire(10s);
      EXPECT_TRUE(taken);
      if (taken) newcomer.release();
    }
    served = true;
  });
  EXPECT_EQ(ours.available_permits(), 1);
}

TEST_F(Semaphore, WaitsThatRunOutAmongHandOversLeakNothing) {
  ours.try_set_permits(2);
  on_threads(12, [&](int thread) {
    for (int round = 0; round < 60; ++round) {
      if (ours.try_acquire(thread < 4 ? 20s : std::chrono::microseconds(20 * round)))
        ours.release();
    }
  });
  EXPECT_EQ(ours.available_permits(), 2);
}

TEST_F(Semaphore, ShutdownEndsEveryBlockedWait) {
  Client own = patient();
  const RSemaphore slots(own, "slots");
  on_threads(4, [&](int thread) {
    if (thread > 0) {
      EXPECT_FAILS(Errc::shut_down, slots.acquire());
      return;
    }
    EXPECT_FALSE(slots.try_acquire(50ms));
    own.shutdown();
  });
}

class Permits : public ShareTest {
 protected:
  Permits() { ours.try_set_permits(3); }

  RPermitExpirableSemaphore ours{patient(), "seats"};
  RPermitExpirableSemaphore theirs{patient(), "seats"};
};

TEST_F(Permits, AGuardHoldsThemUntilItsReleaseOrItsEnd) {
  PermitGuard two = ours.acquire(2);
  EXPECT_TRUE(two.held());
  EXPECT_EQ(two.ids().size(), 2);
  EXPECT_FALSE(theirs.try_acquire(2, 10ms));
  EXPECT_EQ(theirs.available_permits(), 1);
  EXPECT_EQ(theirs.acquired_permits(), 2);
  EXPECT_EQ(theirs.get_permits(), 3);

  auto all = theirs.async().acquire(3);
  ASSERT_TRUE(waits(all));
  EXPECT_TRUE(two.release());
  EXPECT_FALSE(two.release());
  EXPECT_TRUE(two.ids().empty());
  EXPECT_TRUE(woken(all).held());
  EXPECT_TRUE(ours.try_acquire(3, 20s));
}

TEST_F(Permits, S2_AnIdIsReleasedAtMostOnce) {
  const std::vector<std::string> ids = ours.acquire(3).detach();
  EXPECT_TRUE(theirs.release(ids[0]));
  EXPECT_FALSE(theirs.release(ids[0]));
  EXPECT_FALSE(theirs.release_all(ids));
  EXPECT_EQ(ours.available_permits(), 1);
  EXPECT_TRUE(theirs.release_all(std::vector{ids[1], ids[1]}));
  EXPECT_EQ(ours.available_permits(), 2);
}

TEST_F(Permits, S2_AnExpiredPermitIsNotReleasedAgain) {
  PermitGuard guard = ours.acquire(1, Lease{500ms});
  const std::string id = guard.ids().at(0);
  const PermitGuard all = theirs.acquire(3);
  EXPECT_FALSE(guard.held());
  EXPECT_FALSE(ours.release(id));
  EXPECT_FALSE(guard.release());
  EXPECT_EQ(ours.available_permits(), 0);
}

TEST_F(Permits, S3_ZeroIsNotUnset) {
  const PermitGuard all = ours.acquire(3);
  EXPECT_FALSE(theirs.try_set_permits(3));
  EXPECT_EQ(theirs.get_permits(), 3);
}

TEST_F(Permits, AShortenedLeaseWakesAWaiter) {
  const std::string id = ours.acquire(1, Lease{1h}).detach().at(0);
  EXPECT_GT(theirs.get_lease_time(id), 50min);
  auto all = theirs.async().acquire(3);
  ASSERT_TRUE(waits(all));
  EXPECT_TRUE(ours.update_lease_time(id, Lease{20ms}));
  EXPECT_TRUE(woken(all).held());
  EXPECT_FALSE(ours.update_lease_time(id, Lease{1h}));
  EXPECT_FALSE(ours.get_lease_time(id));
}

TEST_F(Permits, AGuardIsRenewedAndLearnsOfALoss) {
  PermitGuard guard = RPermitExpirableSemaphore(with_short_lease(), "seats").acquire(2);
  const std::vector<std::string> ids = guard.ids();
  EXPECT_TRUE(rises([&] { return ours.get_lease_time(ids[1]); }));
  EXPECT_TRUE(ours.release(ids[0]));
  EXPECT_TRUE(eventually([&] { return guard.stop_token().stop_requested(); }));
  EXPECT_FALSE(guard.release());
  EXPECT_TRUE(ours.try_acquire(3, 20s));
}

TEST_F(Permits, TheTotalChangesUnderHolders) {
  PermitGuard guard = ours.acquire(3);
  ours.set_permits(1);
  EXPECT_EQ(ours.available_permits(), -2);
  auto waiter = theirs.async().acquire();
  ours.add_permits(2);
  ASSERT_TRUE(waits(waiter));
  ours.set_permits(4);
  EXPECT_TRUE(woken(waiter).release());
  EXPECT_TRUE(ours.del());
  EXPECT_FALSE(guard.release());
  EXPECT_EQ(ours.get_permits(), 0);
}

TEST_F(Permits, TheLeasesExpireWithTheCount) {
  ours.expire(Ttl{1h});
  const PermitGuard guard = ours.acquire();
  EXPECT_GT(client.command("PTTL", '{' + key("seats") + "}:timeout").integer(), 0);
}

TEST_F(Permits, MisuseChangesNothing) {
  EXPECT_FAILS(Errc::invalid_argument, ours.acquire(0));
  EXPECT_FAILS(Errc::invalid_argument, ours.acquire(10'001));
  EXPECT_FAILS(Errc::invalid_argument, ours.acquire(1, Lease{0s}));
  EXPECT_FAILS(Errc::invalid_argument, ours.set_permits(-1));
  EXPECT_FAILS(Errc::invalid_argument, ours.release(std::string(32, 'x')));
  EXPECT_FALSE(ours.release(std::string(32, '0')));
  EXPECT_EQ(ours.available_permits(), 3);
}

TEST_F(Permits, ThreadsOfTwoClientsNeverHoldTooMany) {
  std::atomic<int> held = 0;
  on_threads(16, [&](int thread) {
    const RPermitExpirableSemaphore& seats = thread % 2 == 0 ? ours : theirs;
    const int permits = thread % 3 == 0 ? 2 : 1;
    for (int round = 0; round < 40; ++round) {
      PermitGuard guard = seats.acquire(permits);
      EXPECT_LE(held += permits, 3);
      EXPECT_EQ(seats.get_permits(), 3);
      held -= permits;
      EXPECT_TRUE(guard.release());
    }
  });
  EXPECT_EQ(ours.available_permits(), 3);
}

}  // namespace
}  // namespace redgrid::test
