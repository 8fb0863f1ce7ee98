#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/locks/fair_lock.hpp>

#include "support/failures.hpp"
#include "support/turns.hpp"

namespace redgrid::test {
namespace {

class FairLock : public ObjectTest {
 protected:
  /// A client whose waiters only a message can wake.
  [[nodiscard]] Client sound_sleeper() const {
    Config patient = config;
    patient.recheck_interval = patient.lock_watchdog_timeout = 1h;
    return Client(patient);
  }
  [[nodiscard]] std::int64_t waiters() const {
    return client.command("LLEN", "redisson_lock_queue:{" + key("lock") + '}').integer();
  }
  [[nodiscard]] std::chrono::milliseconds lease_left() const {
    return std::chrono::milliseconds(client.command("PTTL", key("lock")).integer());
  }
  /// Returns once the new waiter is in the queue.
  [[nodiscard]] Future<LockGuard> queue_up(const Client& who) const {
    const std::int64_t before = waiters();
    auto turn = RFairLock(who, "lock").async().acquire();
    EXPECT_TRUE(eventually([&] { return waiters() > before; }));
    return turn;
  }

  RFairLock lock{client, "lock"};
};

TEST_F(FairLock, IsReentrantAndLeavesNothingBehind) {
  {
    const std::scoped_lock outer(lock);
    const std::scoped_lock inner(lock);
    EXPECT_EQ(lock.get_hold_count(), 2U);
    EXPECT_FALSE(lock.try_acquire());
    EXPECT_EQ(stored_keys(), std::vector{key("lock")});
  }
  EXPECT_FALSE(lock.unlock());
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(FairLock, IsGrantedInOrderOfArrival) {
  const std::vector clients{sound_sleeper(), sound_sleeper(), sound_sleeper()};
  LockGuard guard = RFairLock(clients[0], "lock").acquire();
  std::vector<Future<LockGuard>> turns;
  for (const std::size_t who : {1U, 0U, 0U, 2U, 1U, 0U, 2U})
    turns.push_back(queue_up(clients[who]));
  for (auto& turn : turns) {
    EXPECT_FALSE(turn.ready());
    EXPECT_TRUE(guard.unlock());
    EXPECT_FALSE(lock.try_lock());
    ASSERT_TRUE(eventually([&] { return turn.ready(); }));
    guard = turn.get();
  }
  EXPECT_TRUE(guard.unlock());
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(FairLock, IsHandedOverWithoutAGapAndSoonHasItsWholeLease) {
  LockGuard guard = lock.acquire();
  const Client patient = sound_sleeper();
  auto next = queue_up(patient);
  EXPECT_TRUE(guard.unlock());
  EXPECT_TRUE(lock.is_locked());
  guard = next.get();
  EXPECT_TRUE(eventually([&] { return lease_left() > 50min; }));
  EXPECT_TRUE(guard.unlock());
}

TEST_F(FairLock, AWaiterWithAFixedLeaseGetsJustThatLease) {
  LockGuard guard = lock.acquire();
  const Client patient = sound_sleeper();
  auto next = RFairLock(patient, "lock").async().acquire(Lease{1min});
  ASSERT_TRUE(eventually([&] { return waiters() == 1; }));
  EXPECT_TRUE(guard.unlock());
  guard = next.get();
  EXPECT_GT(lease_left(), 30s);
  EXPECT_LE(lease_left(), 1min);
}

TEST_F(FairLock, TheHandOverOfAnEarlierRequestIsNotBelieved) {
  const LockGuard guard = lock.acquire();
  const Client patient = sound_sleeper();
  auto next = queue_up(patient);
  const std::string braced = '{' + key("lock") + '}';
  const std::string owner = client.command("LINDEX", "redisson_lock_queue:" + braced, 0).text();
  const auto ticket = [&] {
    const std::string pulse = client.command("HGET", "redgrid_lock_pulse:" + braced, owner).text();
    return pulse.substr(pulse.find('.') + 1);
  };
  const auto announce = [&](const std::string& message) {
    client.command("EVAL",
                   "redis.call('publish', ARGV[1], ARGV[2])"
                   "redis.pcall('spublish', ARGV[1], ARGV[2])",
                   1, key("lock"), "redisson_lock__channel:" + braced + ':' + owner, message);
  };
  const std::string earlier = ticket();
  for (const std::string& message : {std::string("0"), earlier}) {
    const std::string before = ticket();
    EXPECT_TRUE(eventually([&] {
      announce(message);
      return ticket() != before;
    }));
  }
  EXPECT_FALSE(next.ready());
}

TEST_F(FairLock, ExcludesThreadsOfSeveralClients) {
  const RFairLock one(sound_sleeper(), "lock");
  const RFairLock two(sound_sleeper(), "lock");
  expect_exclusion(std::vector{one, one, one, two, two, two}, 30);
  EXPECT_TRUE(stored_keys().empty());
}

TEST_F(FairLock, AWaiterThatGivesUpLeavesTheQueue) {
  const LockGuard guard = lock.acquire();
  EXPECT_FALSE(lock.try_lock_for(30ms));
  EXPECT_EQ(stored_keys(), std::vector{key("lock")});

  auto cancelled = queue_up(client);
  cancelled.cancel();
  EXPECT_FAILS(Errc::cancelled, cancelled.get());
  EXPECT_TRUE(eventually([&] { return waiters() == 0; }));

  const Client leaving = connect();
  auto shut_down = queue_up(leaving);
  leaving.shutdown();
  EXPECT_FAILS(Errc::shut_down, shut_down.get());
  EXPECT_EQ(waiters(), 0);
}

TEST_F(FairLock, TheFirstWaiterOfAFreeLockPassesItsTurnOnLeaving) {
  const Client patient = sound_sleeper();
  const LockGuard guard = RFairLock(patient, "lock").acquire();
  auto first = queue_up(patient);
  auto second = queue_up(patient);
  std::this_thread::sleep_for(100ms);  // so that both are asleep, as a rule
  client.command("DEL", key("lock"));
  first.cancel();
  static_cast<void>(first.result());
  ASSERT_TRUE(eventually([&] { return second.ready(); }));
  EXPECT_TRUE(second.get().held());
}

TEST_F(FairLock, AFixedLeaseRunsOutAndTheNextWaiterNotices) {
  const LockGuard brief = lock.acquire(Lease{1s});
  const auto next = RFairLock(sound_sleeper(), "lock").try_acquire(1min);
  EXPECT_TRUE(next);
  EXPECT_FALSE(brief.held());
}

TEST_F(FairLock, AHoldIsRenewedAndItsLossSignalled) {
  config.lock_watchdog_timeout = 1500ms;
  const LockGuard guard = RFairLock(connect(), "lock").acquire();
  EXPECT_FALSE(lock.try_lock_for(1600ms));
  client.command("DEL", key("lock"));
  EXPECT_TRUE(eventually([&] { return guard.stop_token().stop_requested(); }));
}

TEST_F(FairLock, ForcingItOpenCallsTheFirstWaiter) {
  EXPECT_FALSE(lock.force_unlock());
  const Client patient = sound_sleeper();
  const RFairLock held(patient, "lock");
  held.lock();
  auto next = queue_up(patient);
  EXPECT_TRUE(held.force_unlock());
  EXPECT_FALSE(held.is_held_by_current_thread());
  ASSERT_TRUE(eventually([&] { return next.ready(); }));
  EXPECT_TRUE(next.get().held());
}

TEST_F(FairLock, AKeyOfAnotherTypeIsLeftAlone) {
  client.command("SET", key("lock"), "text");
  EXPECT_FAILS(Errc::wrong_type, lock.lock());
  EXPECT_FAILS(Errc::wrong_type, lock.force_unlock());
  EXPECT_EQ(stored_keys(), std::vector{key("lock")});
}

}  // namespace
}  // namespace redgrid::test
