#include <array>
#include <atomic>
#include <mutex>

#include <redgrid/locks/lock.hpp>

#include "objects/fixture.hpp"

namespace redgrid::test {
namespace {

struct Lock : Fixture {
  RLock lock{client, "lock"};
  /// The same lock in another process.
  RLock rival{connect_without_rechecks(), "lock"};

  [[nodiscard]] Strings fields() const { return texts(client.command("HGETALL", key("lock"))); }
  [[nodiscard]] std::int64_t lease_left() const { return pttl(key("lock")); }
  /// A guard's destructor does not wait for its release.
  [[nodiscard]] bool becomes_free() const {
    return eventually([&] { return !rival.is_locked(); });
  }
};

bool fires(const std::stop_token& token) {
  return eventually([&] { return token.stop_requested(); });
}

TEST_F(Lock, IsAHashOfOneOwnerWithALease) {
  lock.lock();
  lock.lock();
  const Strings first = fields();
  ASSERT_EQ(first.size(), 2);
  EXPECT_TRUE(first[0].starts_with(client.id() + ':'));
  EXPECT_EQ(first[1], "1") << "entering again is counted locally";
  EXPECT_GT(lease_left(), 20'000);
  EXPECT_LE(lease_left(), 30'000);
  lock.unlock();
  lock.unlock();
  EXPECT_EQ(stored_keys(), Strings());

  const LockGuard guard = lock.acquire(Lease{1h});
  EXPECT_NE(fields().at(0), first[0]) << "each hold has an owner id of its own";
  EXPECT_GT(lease_left(), 3'000'000);
}

TEST_F(Lock, RespectsAHoldThatJavaWrote) {
  client.command("HSET", key("lock"), "java:1", 2);
  EXPECT_TRUE(lock.is_locked());
  EXPECT_FALSE(lock.try_lock());
  EXPECT_FALSE(lock.unlock());
  EXPECT_EQ(fields(), (Strings{"java:1", "2"}));

  // A lease that runs out sends no message.
  client.command("PEXPIRE", key("lock"), 30);
  EXPECT_TRUE(ends(rival.async().acquire()));
}

TEST_F(Lock, AThreadEntersAgainThroughAnyHandle) {
  EXPECT_FALSE(lock.is_held_by_current_thread());
  lock.lock();
  const RLock same(client, "lock");
  EXPECT_TRUE(same.try_lock());
  EXPECT_EQ(lock.get_hold_count(), 2);
  EXPECT_EQ(rival.get_hold_count(), 0);
  EXPECT_EQ(RLock(client, "other").get_hold_count(), 0);

  EXPECT_TRUE(lock.unlock());
  EXPECT_TRUE(same.is_held_by_current_thread());
  EXPECT_FALSE(rival.try_lock());
  EXPECT_TRUE(same.unlock());
  EXPECT_FALSE(lock.is_locked());
}

TEST_F(Lock, OtherThreadsCanNeitherEnterNorLeave) {
  const std::scoped_lock held(lock);
  in_parallel(1, [&](int) {
    EXPECT_FALSE(lock.is_held_by_current_thread());
    EXPECT_TRUE(lock.stop_token().stop_requested());
    EXPECT_FALSE(lock.try_lock());
    EXPECT_FALSE(lock.unlock());
  });
  EXPECT_TRUE(log.gets("does not hold the lock"));
  EXPECT_TRUE(lock.is_locked());
}

TEST_F(Lock, WorksWithTheStandardWrappers) {
  RLock second(client, "second");
  {
    const std::scoped_lock both(lock, second);
    EXPECT_TRUE(lock.is_held_by_current_thread() && second.is_held_by_current_thread());
    EXPECT_FALSE(std::unique_lock(rival, std::try_to_lock));
  }
  EXPECT_TRUE(std::unique_lock(rival, patience));
  EXPECT_TRUE(std::unique_lock(rival, std::chrono::system_clock::now() + patience));
  EXPECT_EQ(stored_keys(), Strings());
}

TEST_F(Lock, ATimedTryWaitsItsTimeOut) {
  using std::chrono::steady_clock;
  const LockGuard guard = rival.acquire();
  EXPECT_GE(time_of([&] { EXPECT_FALSE(lock.try_lock_for(20ms)); }), 20ms);
  EXPECT_GE(time_of([&] { EXPECT_FALSE(rival.try_acquire(20ms)); }), 20ms);
  EXPECT_GE(time_of([&] { EXPECT_FALSE(lock.try_lock_until(steady_clock::now() + 20ms)); }), 20ms);
  EXPECT_FALSE(lock.try_lock_until(steady_clock::time_point::min()));
}

TEST_F(Lock, EveryWayInTakesALease) {
  const Lease lease{1h};
  const auto leased = [&] { return lease_left() > 3'000'000; };
  const auto leased_then_left = [&] { return leased() && lock.unlock(); };
  lock.lock(lease);
  EXPECT_TRUE(leased_then_left());
  EXPECT_TRUE(lock.try_lock(lease) && leased_then_left());
  EXPECT_TRUE(lock.try_lock_for(1s, lease) && leased_then_left());
  EXPECT_TRUE(lock.try_lock_until(std::chrono::steady_clock::time_point::max(), lease) &&
              leased_then_left());
  EXPECT_TRUE(lock.try_acquire(lease) && leased());
  EXPECT_TRUE(lock.async().try_acquire(patience, lease).get() && leased());
  EXPECT_TRUE(lock.acquire(Lease{Duration::forever()}).held() && leased());
}

TEST_F(Lock, RefusesALeaseOfNoLength) {
  EXPECT_FAILS(Errc::invalid_argument, lock.lock(Lease{0s}));
  EXPECT_FAILS(Errc::invalid_argument, lock.try_lock(Lease{-1s}));
  EXPECT_FAILS(Errc::invalid_argument, lock.async().acquire(Lease{0s}));
  EXPECT_FALSE(lock.exists());
}

TEST_F(Lock, EnteringAgainNeverShortensTheLease) {
  lock.lock(Lease{1min});
  lock.lock(Lease{1h});
  lock.lock(Lease{1ms});
  lock.lock();
  EXPECT_GT(lease_left(), 3'000'000);
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(lock.unlock());
  EXPECT_FALSE(lock.is_locked());
}

TEST_F(Lock, AFixedLeaseRunsOut) {
  const RLock second(client, "second");
  second.lock(Lease{500ms});
  LockGuard guard = lock.acquire(Lease{500ms});
  const std::stop_token of_thread = second.stop_token();

  const LockGuard next = rival.acquire();
  EXPECT_FALSE(guard.held()) << "the holder knows before anyone else can enter";
  EXPECT_TRUE(fires(guard.stop_token()));
  EXPECT_FALSE(guard.unlock());
  EXPECT_TRUE(log.gets("had been lost"));
  EXPECT_FALSE(lock.try_lock()) << "the late release freed nobody else's hold";

  EXPECT_TRUE(fires(of_thread));
  EXPECT_EQ(second.get_hold_count(), 0);
  EXPECT_FALSE(second.unlock());
}

TEST_F(Lock, TheWatchdogRenewsOnlyWhatHasNoFixedLease) {
  config.lock_watchdog_timeout = 2400ms;
  const Client watched = connect();
  const auto named = [&](std::string_view name) { return RLock(watched, name); };

  const LockGuard fixed = named("fixed").acquire(Lease{2400ms});
  const LockGuard renewed = named("renewed").acquire();
  named("upgraded").lock(Lease{2400ms});
  named("upgraded").lock();
  const LockGuard forced = named("lock").acquire();
  EXPECT_TRUE(rival.force_unlock());

  const auto outlives_fixed = [&](std::string_view name) {
    return eventually([&] {
      const std::int64_t unrenewed = pttl(key("fixed"));
      return unrenewed > 0 && pttl(key(name)) > unrenewed + 600;
    });
  };
  EXPECT_TRUE(outlives_fixed("renewed"));
  EXPECT_TRUE(outlives_fixed("upgraded"));
  EXPECT_TRUE(renewed.held());
  EXPECT_TRUE(fires(forced.stop_token()));
  EXPECT_FALSE(forced.held());
  EXPECT_FALSE(rival.is_locked());
}

TEST_F(Lock, ALossIsLoggedOnce) {
  config.lock_watchdog_timeout = 1500ms;
  const Client other = connect();
  LockGuard guard = RLock(other, "watched").acquire();
  client.command("DEL", key("watched"));
  ASSERT_TRUE(log.gets("lost, because"));
  EXPECT_FALSE(guard.unlock());

  // A client's log keeps its order, so a second warning would come before this one.
  EXPECT_FALSE(RLock(other, "never locked").unlock());
  ASSERT_TRUE(log.gets("never locked"));
  EXPECT_FALSE(mentions(log.text(), "had been lost")) << log.text();
}

TEST_F(Lock, AThreadThatEndsLosesItsHold) {
  std::stop_token token;
  in_parallel(1, [&](int) {
    lock.lock();
    token = lock.stop_token();
  });
  EXPECT_TRUE(fires(token));
  EXPECT_FALSE(lock.try_lock()) << "it is left to expire";
}

TEST_F(Lock, AGuardExcludesItsOwnThread) {
  {
    const LockGuard guard = lock.acquire();
    EXPECT_FALSE(lock.is_held_by_current_thread());
    EXPECT_FALSE(lock.try_lock());
    EXPECT_FALSE(lock.try_acquire());
    EXPECT_FALSE(lock.unlock());
    EXPECT_TRUE(guard.held());
  }
  const std::scoped_lock held(lock);
  EXPECT_FALSE(lock.try_acquire(1ms));
  EXPECT_FAILS(Errc::would_deadlock, lock.acquire());
}

TEST_F(Lock, AGuardReleasesOnce) {
  LockGuard guard = lock.acquire();
  const std::stop_token token = guard.stop_token();
  EXPECT_TRUE(guard.unlock());
  EXPECT_FALSE(lock.is_locked());
  EXPECT_FALSE(guard.held());
  EXPECT_FALSE(guard.unlock());
  EXPECT_FAILS(Errc::invalid_argument, guard.unlock_async());

  guard = lock.acquire();
  EXPECT_TRUE(guard.unlock_async().get());
  EXPECT_FALSE(lock.is_locked());
  EXPECT_FALSE(token.stop_requested()) << "a release is no loss";
}

TEST_F(Lock, AGuardMovesAndReleasesWhatItReplaces) {
  LockGuard guard;
  EXPECT_FALSE(guard.held());
  EXPECT_TRUE(guard.stop_token().stop_requested());

  guard = lock.acquire();
  std::optional<LockGuard> moved(std::move(guard));
  guard = {};
  EXPECT_TRUE(moved->held());
  EXPECT_FALSE(rival.try_lock());

  const RLock second(client, "second");
  *moved = second.acquire();
  EXPECT_TRUE(becomes_free());
  in_parallel(1, [&](int) { moved.reset(); });
  EXPECT_TRUE(eventually([&] { return !second.is_locked(); }));
}

TEST_F(Lock, AGuardKeepsItsClientRunning) {
  {
    const LockGuard guard = RLock(connect(), "lock").acquire();
    EXPECT_TRUE(guard.held());
    EXPECT_TRUE(lock.is_locked());
  }
  EXPECT_FALSE(lock.is_locked()) << "the shutdown flushed the release";
}

TEST_F(Lock, AGrantThatNobodyClaimsIsReleased) {
  lock.async().acquire().wait();
  EXPECT_TRUE(becomes_free());

  LockGuard guard = lock.acquire();
  static_cast<void>(lock.async().acquire());
  auto behind = lock.async().acquire();
  guard.unlock();
  EXPECT_TRUE(ends(behind));
}

TEST_F(Lock, AReleaseSaysThatTheKeyWasTakenAway) {
  LockGuard guard = lock.acquire();
  auto waiter = lock.async().try_acquire(patience);
  const std::string owner = fields().at(0);
  client.command("HSET", key("lock"), "java:1", 1);
  client.command("HDEL", key("lock"), owner);

  EXPECT_FALSE(guard.unlock());
  EXPECT_TRUE(keeps_waiting(waiter)) << "what is not ours cannot be handed over";
  EXPECT_EQ(fields(), (Strings{"java:1", "1"}));
}

TEST_F(Lock, ForceUnlockTellsTheHolderAndWakesWaiters) {
  EXPECT_FALSE(lock.force_unlock());
  const LockGuard guard = lock.acquire(Lease{1h});
  auto waiter = rival.async().acquire();
  EXPECT_TRUE(keeps_waiting(waiter));
  EXPECT_TRUE(lock.async().force_unlock().get());
  EXPECT_FALSE(guard.held());
  EXPECT_TRUE(fires(guard.stop_token()));

  ASSERT_TRUE(ends(waiter));
  EXPECT_TRUE(lock.del());
  EXPECT_FALSE(lock.is_locked());
}

TEST_F(Lock, AThreadWhoseHoldWasLostAcquiresAfresh) {
  lock.lock();
  lock.force_unlock();
  LockGuard theirs = rival.acquire();
  EXPECT_FALSE(lock.try_lock());
  theirs.unlock();
  EXPECT_TRUE(lock.try_lock());
  EXPECT_EQ(lock.get_hold_count(), 1);
  EXPECT_FALSE(lock.stop_token().stop_requested());
  EXPECT_TRUE(lock.unlock());
}

TEST_F(Lock, AStoppedWaitLeavesTheLine) {
  LockGuard guard = lock.acquire(Lease{1h});
  EXPECT_FAILS(Errc::cancelled, lock.lock(StopSoon().token()));
  EXPECT_FAILS(Errc::cancelled, rival.try_lock_for(patience, StopSoon().token()));
  auto first = rival.async().acquire();
  auto second = rival.async().acquire();
  EXPECT_TRUE(keeps_waiting(first));
  first.cancel();
  EXPECT_FAILS(Errc::cancelled, first.get());

  guard.unlock();
  ASSERT_TRUE(ends(second));
  EXPECT_TRUE(second.get().unlock());
  EXPECT_FAILS(Errc::cancelled, lock.acquire(stopped_token()));
  EXPECT_TRUE(becomes_free());
}

TEST_F(Lock, AnotherKindOfKeyIsAnErrorAndStays) {
  occupy("lock");
  auto before = RLock(client, "before").async().acquire();
  auto wrong = lock.async().acquire();
  auto after = RLock(client, "after").async().acquire();
  EXPECT_FAILS(Errc::wrong_type, wrong.get());
  EXPECT_TRUE(before.get().held() && after.get().held());
  EXPECT_FAILS(Errc::wrong_type, lock.force_unlock());
  EXPECT_EQ(pttl(key("lock")), -1);
}

TEST_F(Lock, AnswersQueriesInEveryView) {
  in_each_deferred_view(lock, [&](auto view, auto outcome) {
    EXPECT_FALSE(outcome(view.is_locked()));
    LockGuard guard = rival.acquire(Lease{1h});
    EXPECT_TRUE(outcome(view.is_locked()));
    EXPECT_GT(outcome(view.remain_time_to_live()), 59min);
    guard.unlock();
  });
}

TEST_F(Lock, ManyLocksAreTakenAndReleasedAtOnce) {
  std::vector<Future<std::optional<LockGuard>>> tries;
  for (int i = 0; i < 600; ++i) {
    const std::string name = "lock" + std::to_string(i);
    if (i % 100 == 0) client.command("HSET", key(name), "java:1", 1);
    tries.push_back(RLock(client, name).async().try_acquire());
  }
  std::vector<Future<bool>> releases;
  for (int i = 0; auto& tried : tries) {
    std::optional<LockGuard> guard = tried.get();
    EXPECT_EQ(guard.has_value(), i++ % 100 != 0);
    if (guard) releases.push_back(guard->unlock_async());
  }
  for (auto& release : releases) EXPECT_TRUE(release.get());
  EXPECT_EQ(stored_keys().size(), 6);
}

TEST_F(Lock, LocalWaitersGetItInOrderEachWithItsOwnLease) {
  LockGuard guard = rival.acquire();
  std::vector<Future<LockGuard>> line;
  for (int hours = 1; hours <= 20; ++hours) {
    line.push_back(rival.async().acquire(Lease{std::chrono::hours(hours)}));
  }
  for (int hours = 1; auto& next : line) {
    EXPECT_FALSE(next.ready());
    EXPECT_TRUE(guard.unlock());
    ASSERT_TRUE(ends(next));
    guard = next.get();
    EXPECT_EQ(std::chrono::ceil<std::chrono::hours>(rival.remain_time_to_live().value()).count(),
              hours++);
    EXPECT_EQ(fields().size(), 2);
  }
}

TEST_F(Lock, ExcludesThreadsGuardsAndClients) {
  const std::array locks{lock, rival, RLock(connect_without_rechecks(), "lock")};
  std::atomic<int> inside = 0;
  const auto increment = [&] {
    EXPECT_EQ(++inside, 1);
    const Reply total = client.command("GET", key("total"));
    client.command("SET", key("total"), total.is_nil() ? 1 : std::stoi(total.text()) + 1);
    --inside;
  };
  in_parallel(12, [&](std::size_t index) {
    const RLock& own = locks.at(index % 3);
    for (int i = 0; i < 30; ++i) {
      if (index % 4 == 0) {
        const std::scoped_lock outer(own);
        const std::scoped_lock inner(own);
        increment();
      } else if (index % 4 == 1) {
        while (!own.try_lock_for(1ms)) continue;
        increment();
        EXPECT_TRUE(own.unlock());
      } else {
        const LockGuard guard = index % 4 == 2 ? own.acquire() : own.async().acquire().get();
        increment();
      }
    }
  });
  EXPECT_EQ(client.command("GET", key("total")).text(), "360");
  EXPECT_TRUE(becomes_free());
}

TEST_F(Lock, ABusyClientLetsOthersHaveTurns) {
  std::atomic<int> busy_turns = 0;
  std::vector<std::jthread> busy(4);
  for (auto& thread : busy) {
    thread = std::jthread([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const std::scoped_lock held(lock);
        ++busy_turns;
      }
    });
  }
  for (int turn = 0; turn < 5; ++turn) {
    const int before = busy_turns;
    ASSERT_TRUE(eventually([&] { return busy_turns > before + 4; }));
    ASSERT_TRUE(rival.try_acquire(patience));
  }
}

}  // namespace
}  // namespace redgrid::test
